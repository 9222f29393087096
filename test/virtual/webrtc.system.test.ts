import * as real from "node-datachannel";
import * as polyfill from "node-datachannel/polyfill";
import { expect, onTestFinished, test } from "vitest";
import { useChromium } from "../browser/chromium.js";
import { PAGE_TRACE, PROGRAMS, pageProgram } from "./webrtc-programs.js";

class PeerConnection extends real.PeerConnection {
  constructor(name: string, config: real.RtcConfig) {
    super(name, config);
    onTestFinished(() => this.close());
  }
}

test.each(PROGRAMS)("the real node-datachannel $name", async ({ run, trace }) => {
  expect(await run({ native: { PeerConnection }, polyfill })).toEqual(trace);
});

const openPage = useChromium();

test("Chromium leaves the trace that is required of a simulated page", async () => {
  const page = await openPage("http://localhost/", (blank) =>
    blank.route("**", (route) => route.fulfill({ body: "" })),
  );
  expect(await page.evaluate(`(${pageProgram})()`)).toEqual(PAGE_TRACE);
});
