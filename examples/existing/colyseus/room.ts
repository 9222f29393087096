import { type Client, Room } from "@colyseus/core";
import { probe } from "tickproof/probe";
import { BARE, Board, Input, Painter, SIDE, step, TICK_RATE, tileUnder } from "./rules.js";

const TILES = SIDE * SIDE;
const COLOURS = 255;
const RECONNECT_SEC = 10;

export class PaintRoom extends Room<{ state: Board; input: Input }> {
  override state = new Board();
  override inputs = this.defineInput(Input, { bufferMaxSize: 256 });
  #joins = 0;

  override onCreate(): void {
    for (let tile = 0; tile < TILES; tile++) this.state.tiles.push(BARE);
    this.#placeStar();
    this.setFixedTimestep(() => this.#tick(), TICK_RATE);
  }

  override onJoin(client: Client): void {
    const colour = 1 + (this.#joins++ % COLOURS);
    const painter = new Painter({ x: Math.random() * SIDE, y: Math.random() * SIDE, colour, stars: 0 });
    this.state.painters.set(client.sessionId, painter);
  }

  override onDrop(client: Client): void {
    this.allowReconnection(client, RECONNECT_SEC);
  }

  override onLeave(client: Client): void {
    this.state.painters.delete(client.sessionId);
  }

  #tick(): void {
    for (const [id, painter] of this.state.painters) {
      for (const input of this.inputs.get(id)) {
        step(painter, input);
        this.#paint(painter);
      }
    }
  }

  #paint(painter: Painter): void {
    const { tiles, star } = this.state;
    const tile = tileUnder(painter);
    if (tiles[tile] === BARE) tiles[tile] = painter.colour;
    if (tile !== star) return;
    painter.stars++;
    if (probe.settings.variant === "bounce") painter.x = Math.random() * SIDE;
    probe.emit("star");
    // The bug: the next star is placed before a full board is wiped.
    if (probe.settings.bug) this.#placeStar();
    if (!tiles.includes(BARE)) this.#wipe();
    if (!probe.settings.bug) this.#placeStar();
  }

  #wipe(): void {
    for (let tile = 0; tile < TILES; tile++) this.state.tiles[tile] = BARE;
    probe.emit("board full");
  }

  #placeStar(): void {
    const tiles = [...this.state.tiles];
    let tile = Math.floor(Math.random() * TILES);
    while (tiles[tile] !== BARE) tile = (tile + 1) % TILES;
    this.state.star = tile;
  }
}
