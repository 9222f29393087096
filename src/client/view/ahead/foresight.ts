import type { Model } from "../../../game/model.js";
import type { State } from "../../../game/state.js";
import type { ClientListener } from "../../../netcode/session/follower.js";
import type { Snapshot } from "../../../netcode/session/snapshot-history.js";
import type { PresentationSetup } from "../presentation.js";
import type { Ahead, Outset } from "./ahead.js";
import { OwnProjectiles } from "./own-projectiles.js";
import { Remotes } from "./remotes.js";
import { Riders } from "./riders.js";

/** Whether a client draws anything but its own player ahead of the snapshots. */
export function looksAhead({ hasPeers, projectiles, netcode }: Model): boolean {
  return !hasPeers && (projectiles.length > 0 || netcode.remotes === "predict");
}

/** Keeps the own projectiles, the platforms and predicted remotes, level with the own player. No prediction or snapshot depends on it. */
export class Foresight {
  readonly listener: ClientListener;
  /** Undefined for a spectator, who has no time of its own to run ahead to. */
  outset: Outset | undefined;
  readonly #parts: Ahead[];
  readonly #riders: Riders | undefined;

  constructor(setup: PresentationSetup) {
    const { model } = setup;
    const parts: Ahead[] = model.projectiles.map((list) => new OwnProjectiles(setup, list));
    if (model.netcode.remotes === "predict") parts.push(new Remotes(setup));
    else if (model.projectiles.some(({ carry }) => carry !== undefined)) this.#riders = new Riders(setup);
    this.#parts = parts;
    let newest: Snapshot;
    let lent = model.state.create();
    let wasReplayed = false;
    const restart = (): void => {
      const { prediction, self, phase, follower } = setup.end();
      wasReplayed = false;
      if (prediction === null || self === undefined) return;
      lent = model.state.copy(lent, newest.state);
      const pending = phase === "playing" ? follower.pendingInputs : 0;
      this.outset = { ...newest, lent, seat: self.seat, prediction, pending };
      for (const part of parts) part.restart(this.outset);
    };
    this.listener = {
      snapshot: (snapshot) => {
        newest = { ...snapshot, state: model.state.clone(snapshot.state) };
      },
      replayed: () => {
        wasReplayed = true;
      },
      teleported: (teleport) => {
        for (const part of parts) part.teleported(teleport);
      },
      digested: restart,
      ended: restart,
      predicted: (inputNumber) => {
        for (const part of parts) part.advance(inputNumber);
        if (wasReplayed) restart();
      },
    };
  }

  /** The state to interpolate for a snapshot. */
  level(snapshot: Snapshot): State {
    return this.#riders?.level(snapshot) ?? snapshot.state;
  }

  draw(state: State, behind: number, nowMs: number): void {
    if (this.outset === undefined) return;
    this.#riders?.note(state);
    for (const part of this.#parts) part.draw(state, behind, nowMs);
    this.#riders?.draw(state, this.outset, nowMs);
  }
}
