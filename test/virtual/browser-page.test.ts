import { describe, expect, test } from "vitest";
import { programOf, testWorld } from "./support.js";

/** Opens a page whose program can `note` values. */
function open(code: string, workers = {}, seed = 1) {
  const lab = testWorld({ seed });
  const notes: any[] = [];
  const host = { note: (...values) => notes.push(...values) };
  const page = lab.browser("page", programOf(`const { note } = host;\n${code}`, host, workers));
  return { ...lab, page, notes };
}

async function notesOf(code: string, durationMs = 200, workers = {}) {
  const { run, notes, crashes, blocked } = open(code, workers);
  await run(durationMs);
  expect([crashes, blocked]).toEqual([[], []]);
  return notes;
}

describe("a page", () => {
  test("has a browser's globals and not Node's, and loads in order", async () => {
    const notes = await notesOf(`
      note(typeof process, typeof Buffer, typeof setImmediate, global === window, self === globalThis, document.readyState);
      window.addEventListener("DOMContentLoaded", () => note(document.readyState));
      onload = () => note(document.readyState);
      await new Promise(() => {});`);
    expect(notes).toEqual(["undefined", "undefined", "undefined", true, true, "loading", "interactive", "complete"]);
  });

  test("goes on after errors, and its listeners hear of them", async () => {
    const { run, notes, crashes } = open(`
      addEventListener("error", (event) => note(event.error.message));
      addEventListener("unhandledrejection", (event) => note(event.reason));
      onerror = (message) => note(message);
      setTimeout(() => Promise.reject("later"), 5);
      requestAnimationFrame(() => { throw new Error("frame"); });
      requestAnimationFrame(() => note("next"));
      throw new Error("top");`);
    await run(50);
    expect(notes.toSorted()).toEqual(["Uncaught Error: frame", "Uncaught Error: top", "frame", "later", "next", "top"]);
    expect(crashes.map(({ how }) => how).toSorted()).toEqual(["rejection", "uncaught", "uncaught"]);
  });

  test("numbers its timers, clamps nested ones, and keeps the beat of intervals and frames", async () => {
    const [first, counts] = await notesOf(
      `const counts = { nested: 0, interval: 0, frames: 0, idle: 0 };
      note(setTimeout(note, 1, "cancelled"), counts);
      clearInterval(1);
      const nest = () => { counts.nested++; setTimeout(nest); };
      const frame = () => { counts.frames++; requestAnimationFrame(frame); };
      nest();
      requestAnimationFrame(frame);
      requestIdleCallback((deadline) => { counts.idle = deadline.timeRemaining(); });
      setInterval(() => counts.interval++, 10);`,
      1001,
    );
    expect([first, counts.interval, counts.frames, Math.round(counts.idle)]).toEqual([1, 100, 60, 10]);
    expect(counts.nested).toBeGreaterThan(220);
    expect(counts.nested).toBeLessThan(258);
  });

  test("stops frames and slows timers while it is hidden, and its Worker goes on", async () => {
    const { run, notes, page } = open(
      `const frame = () => { note("frame"); requestAnimationFrame(frame); };
      frame();
      setInterval(note, 10, "timer");
      new Worker("tick.js").onmessage = () => note("tick");
      onblur = onfocus = (event) => note(event.type);
      document.addEventListener("visibilitychange", () => note(document.visibilityState));`,
      { "tick.js": "setInterval(() => postMessage(0), 100);" },
    );
    await run(105);
    notes.length = 0;
    page.hide!(2500);
    await run(2499);
    const count = (name) => notes.filter((note) => note === name).length;
    expect(["blur", "hidden", "frame", "timer", "tick"].map(count)).toEqual([1, 1, 0, 2, 25]);
    await run(101);
    expect(["focus", "visible", "frame"].map(count)).toEqual([1, 1, 6]);
    expect(count("timer")).toBeGreaterThan(11);
  });

  test("is told that it closes, and then halts", async () => {
    const { run, notes, page } = open("onbeforeunload = onpagehide = onunload = (event) => note(event.type);");
    await run(10);
    page.quit();
    expect(notes).toEqual([]);
    await run(10);
    expect([notes, page.machine.isHalted]).toEqual([["beforeunload", "pagehide", "unload"], true]);
  });

  test("moves within itself", async () => {
    const notes = await notesOf(`
      history.pushState({ room: 1 }, "", "/play?room=1");
      note(location.search, history.state, String(document.location));
      location.hash = "a";
      addEventListener("hashchange", () => { note(location.hash); history.go(-2); }, { once: true });
      setTimeout(() => note(location.pathname), 10);`);
    expect(notes).toEqual(["?room=1", { room: 1 }, "http://localhost:3000/play?room=1", "#a", "/"]);
  });

  test.each(["location.reload()", 'location = "/x"', 'location.search = "a"', 'document.location.href = ""'])(
    "closes after %s",
    async (code) => {
      const { run, blocked, network } = open(code);
      await run(10);
      expect([blocked, network.adapters.at(-1).machine.isHalted]).toEqual([[], true]);
    },
  );

  test("stores text and cookies", async () => {
    const notes = await notesOf(`
      localStorage.a = 1;
      localStorage.setItem("b", {});
      note({ ...localStorage }, localStorage.length, localStorage.getItem("key"), sessionStorage.getItem("a"));
      for (const line of ["a=1", "b=x=y; path=/", "c=3; max-age=60", "a=; max-age=0"]) document.cookie = line;
      note(document.cookie);`);
    expect(notes).toEqual([{ a: "1", b: "[object Object]" }, 2, null, null, "b=x=y; c=3"]);
  });

  test("tells a document that has been put in its place", async () => {
    const notes = await notesOf(`
      window.document = {
        createEvent: () => ({ initEvent(type) { this.type = type; } }),
        dispatchEvent: (event) => note(event.type),
      };
      note(document.body);`);
    expect(notes).toEqual([undefined, "readystatechange", "DOMContentLoaded", "readystatechange"]);
  });
});

describe("a Worker", () => {
  test("has globals of its own, copies messages, and stops when terminated", async () => {
    const notes = await notesOf(
      `const worker = new Worker("echo.js");
      const sent = new Map([[1, 2]]);
      const buffer = new ArrayBuffer(4);
      worker.postMessage({ sent, buffer }, [buffer]);
      sent.clear();
      worker.onmessage = ({ data }) => { note(data, buffer.byteLength, typeof secret); worker.terminate(); };`,
      200,
      {
        "echo.js": `self.secret = 1;
          setTimeout(host.note, 50, "survived");
          onmessage = ({ data }) => { postMessage([data.sent, data.buffer.byteLength, typeof document]); postMessage(0); };`,
      },
    );
    expect(notes).toEqual([[new Map([[1, 2]]), 4, "undefined"], 0, "undefined"]);
  });

  test("starts from a Blob or a data: URL", async () => {
    const notes = await notesOf(`
      const text = "count = 1; this.onmessage = (event) => postMessage(event.data + count) // 100%";
      const blob = URL.createObjectURL(new Blob([text]));
      [blob, "data:text/javascript," + encodeURIComponent(text), "data:;base64," + btoa(text)].forEach((url, index) => {
        const worker = new Worker(url);
        URL.revokeObjectURL(url);
        worker.addEventListener("message", ({ data }) => note(data));
        worker.postMessage(index);
      });`);
    expect(notes).toEqual([1, 2, 3]);
  });

  test("passes on its errors, and an unknown script is reported", async () => {
    const { run, notes, crashes, blocked } = open(
      `new Worker("data:,(").onerror = (event) => note(event.error.name);
      try { new Worker("missing.js"); } catch {}`,
    );
    await run(20);
    expect([notes, crashes.length, blocked.length]).toEqual([["SyntaxError"], 1, 1]);
  });
});

describe("the DOM", () => {
  test("keeps its elements and what is written to them", async () => {
    const notes = await notesOf(`
      const menu = document.getElementById("menu");
      menu.style.display = "none";
      menu.classList.add("open");
      menu.whatever.deep().x = 1;
      const again = document.querySelector("div#menu");
      note(again === menu, again.style.display, again.style.color, document.querySelector(".open") === menu);
      note(document.querySelector("#a .b") === document.querySelector("#a .b"), document.getElementById("b") === menu);
      for (const name of "ab") menu.appendChild(document.createElement("li")).innerText = name;
      note(menu.textContent);
      while (menu.firstChild) menu.removeChild(menu.firstChild);
      const rows = document.getElementsByClassName("row");
      while (rows.length > 0) rows[0].remove();
      note(menu.children.length, document.getElementsByTagName("head")[0] === document.head);`);
    expect(notes).toEqual([true, "none", "", true, true, false, "ab", 0, true]);
  });

  test("reads the markup that it is given", async () => {
    const markup = '<li class="row"><button id="join" data-room-id="7">a &amp; b</button><br></li>';
    const notes = await notesOf(`
      const list = document.getElementById("rooms");
      list.innerHTML = '${markup}';
      const button = document.getElementById("join");
      note(button.dataset.roomId, button.textContent, button.closest(".row") === list.firstChild, list.innerHTML);`);
    expect(notes).toEqual(["7", "a & b", true, markup]);
  });

  test("carries events down and up the tree", async () => {
    const notes = await notesOf(`
      const canvas = document.querySelector("canvas");
      window.addEventListener("keydown", () => note("capture"), true);
      window.addEventListener("keydown", (event) => note(event.which, event.target === canvas));
      document.onkeydown = (event) => { note(event.code); return false; };
      note(canvas.dispatchEvent(new KeyboardEvent("keydown", { code: "KeyW", keyCode: 87, bubbles: true, cancelable: true })));
      canvas.addEventListener("pointermove", (event) => { note(event.offsetX); event.stopImmediatePropagation(); });
      canvas.addEventListener("pointermove", () => note("stopped"));
      canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: 7 }));
      document.body.onclick = (event) => note(event instanceof MouseEvent);
      document.getElementById("play").click();
      addEventListener("own", (event) => note(event.detail));
      dispatchEvent(new CustomEvent("own", { detail: 5 }));`);
    expect(notes).toEqual(["capture", "KeyW", 87, true, false, 7, true, 5]);
  });

  test("passes the checks that engines make of it", async () => {
    const notes = await notesOf(`
      const canvas = document.createElement("canvas");
      const gl = canvas.getContext("webgl");
      note(gl.getParameter(gl.MAX_TEXTURE_IMAGE_UNITS), gl.checkFramebufferStatus() === gl.FRAMEBUFFER_COMPLETE);
      note(typeof canvas.compressed, typeof canvas.setPointerCapture, typeof document.body.correspondingUseElement);`);
    expect(notes).toEqual([16, true, "undefined", "function", "undefined"]);
  });

  test("has canvases, media and the usual classes", async () => {
    const notes = await notesOf(`
      const canvas = document.createElement("canvas");
      const context = canvas.getContext("2d");
      context.fill(new Path2D());
      new AudioContext().createGain().connect();
      class Hud extends HTMLElement { score = 2; }
      note(canvas.width, context === canvas.getContext("2d"), canvas instanceof HTMLCanvasElement);
      note(canvas instanceof HTMLImageElement, new Hud().score, canvas instanceof Hud);
      const image = new Image();
      image.src = "a.png";
      image.onload = () => note(image.complete);
      new Audio("a.ogg").oncanplaythrough = () => note("audio");`);
    expect(notes).toEqual([300, true, true, false, 2, false, true, "audio"]);
  });
});
