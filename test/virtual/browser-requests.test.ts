import { expect, test } from "vitest";
import { programOf, testWorld } from "./support.js";

const SERVER = `
  require("http").createServer((request, response) => {
    const { url, headers } = request;
    if (url === "/never") return;
    if (url === "/events") {
      response.writeHead(200, { "content-type": "text/event-stream" });
      return response.end("retry: 50\\nid: 7\\ndata: after " + headers["last-event-id"] + "\\n\\n");
    }
    let body = "";
    request.on("data", (chunk) => { body += chunk; }).on("end", () => {
      if (url === "/beacon") host.note(body);
      response.setHeader("set-cookie", "session=1; HttpOnly");
      response.end(JSON.stringify({ url, body, origin: headers.origin, cookie: headers.cookie }));
    });
  }).listen(3000);`;

async function notesOf(code: string) {
  const lab = testWorld();
  const notes: unknown[] = [];
  const host = { note: (...values) => notes.push(...values) };
  lab.node("server", programOf(SERVER, host));
  await lab.run(10);
  lab.browser("page", programOf(`const { note } = host;\n${code}`, host));
  await lab.run(1000);
  expect(lab.crashes).toEqual([]);
  return notes;
}

const WATCHED = `
  const request = new XMLHttpRequest();
  for (const type of ["readystatechange", "load", "error", "timeout", "abort", "loadend"])
    request.addEventListener(type, () => note(type === "readystatechange" ? request.readyState : type));`;

test("fetch takes relative URLs, and sends the origin and cookies", async () => {
  const notes = await notesOf(`
    note(await (await fetch("a?b")).json(), document.cookie);
    note(await (await fetch(new Request("/c", { method: "POST", body: "d" }))).json());
    note(await (await fetch("data:,e%20f")).text());
    navigator.sendBeacon("/beacon", "bye");`);
  const posted = { url: "/c", body: "d", origin: "http://localhost:3000", cookie: "session=1" };
  expect(notes).toEqual([{ url: "/a?b", body: "" }, "", posted, "e f", "bye"]);
});

test("XMLHttpRequest goes through its states", async () => {
  const notes = await notesOf(`${WATCHED}
    note(request.withCredentials, XMLHttpRequest.DONE);
    request.open("post", "/a");
    request.responseType = "json";
    request.upload.onload = (event) => note("sent " + event.loaded);
    request.onloadend = () => note(request.status, request.response.body);
    request.send("abc");`);
  expect(notes).toEqual([false, 4, 1, "sent 3", 2, 3, 4, "load", 200, "abc", "loadend"]);
});

test.each([
  ["timeout", 'request.open("GET", "/never"); request.timeout = 300;'],
  ["abort", 'request.open("GET", "/never"); setTimeout(() => request.abort(), 300);'],
  ["error", 'request.open("GET", "http://localhost:1234/");'],
])("XMLHttpRequest ends with %s", async (type, code) => {
  expect(await notesOf(`${WATCHED} ${code} request.send();`)).toEqual([1, 4, type, "loadend"]);
});

test("EventSource connects again with the last id", async () => {
  const notes = await notesOf(`
    const source = new EventSource("/events");
    source.onmessage = ({ data }) => { note(data); if (data === "after 7") source.close(); };`);
  expect(notes).toEqual(["after undefined", "after 7"]);
});
