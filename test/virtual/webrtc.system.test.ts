import * as real from "node-datachannel";
import * as polyfill from "node-datachannel/polyfill";
import { expect, onTestFinished, test } from "vitest";
import { PROGRAMS } from "./webrtc-programs.js";

class PeerConnection extends real.PeerConnection {
  constructor(name: string, config: real.RtcConfig) {
    super(name, config);
    onTestFinished(() => this.close());
  }
}

test.each(PROGRAMS)("the real node-datachannel $name", async ({ run, trace }) => {
  expect(await run({ native: { PeerConnection }, polyfill })).toEqual(trace);
});
