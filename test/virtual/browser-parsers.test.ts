import fc from "fast-check";
import { expect, test } from "vitest";
import { Element } from "../../src/virtual/browser/element.js";
import { EventStreamParser } from "../../src/virtual/browser/event-source.js";
import { parseSelector } from "../../src/virtual/browser/selector.js";
import { CookieJar } from "../../src/virtual/browser/storage.js";
import { testWorld } from "./support.js";

const textOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40, size: "max" });
const RUNS = { seed: 1, numRuns: 300 };

function eventsOf(...chunks: Uint8Array[]) {
  const parser = new EventStreamParser();
  return chunks.flatMap((chunk) => [...parser.read(chunk)]);
}

test("an event stream is read by the standard's rules", () => {
  const events = eventsOf(Buffer.from("\uFEFFevent: a\r\n: note\rdata:1\ndata:  2\nid: 9\n\n\ndata\n\ndata: cut"));
  expect(events).toEqual([
    { type: "a", data: "1\n 2", lastEventId: "9" },
    { type: "message", data: "", lastEventId: "9" },
  ]);
});

test("an event stream gives the same events wherever it is cut", () => {
  const streams = textOf("data", "data: é", "id:", "event:x", "retry:1", ":", " ", "\r", "\n", "\0");
  const holds = (text: string, at: number) => {
    const bytes = Buffer.from(text);
    const cut = at % (bytes.length + 1);
    expect(eventsOf(bytes.subarray(0, cut), bytes.subarray(cut))).toEqual(eventsOf(bytes));
  };
  fc.assert(fc.property(streams, fc.nat(), holds), RUNS);
});

test("any text can be a selector, and an escaped id matches itself", () => {
  const holds = (text: string) => {
    const element = { localName: "a", id: `a${text}`, className: "", getAttribute: () => null };
    expect(typeof parseSelector(text).matches(element)).toBe("boolean");
    expect(parseSelector(`#${element.id.replace(/\W/g, "\\$&")}`).matches(element)).toBe(true);
  };
  fc.assert(fc.property(textOf(..."ab#.[]='\\ >,:*"), holds), RUNS);
});

test("no script can read or replace an HttpOnly cookie", () => {
  const jar = new CookieJar(testWorld().attach("page").machine);
  jar.write("id=secret; HttpOnly", "http");
  const holds = (line: string) => {
    jar.write(line, "script");
    expect([jar.read("http").includes("id=secret"), jar.read("script").includes("secret")]).toEqual([true, false]);
  };
  fc.assert(fc.property(textOf("id", "=", ";", " ", "max-age", "expires", "-1", "httponly"), holds), RUNS);
});

test("any text can be markup, and what is written back reads the same", () => {
  const rewrite = (innerHTML: string) =>
    Object.assign(new Element({} as any, "div"), { innerHTML }).cloneNode(true).innerHTML;
  const holds = (text: string) => void expect(rewrite(rewrite(text))).toBe(rewrite(text));
  fc.assert(fc.property(textOf("<a", "</a>", "<br", "<!--", "-->", " b=", "&amp;", ..."<>'\" x&/"), holds), RUNS);
});
