import { BitWriter } from "../../schema/bits.js";
import { compile, type Ops } from "../../schema/compile.js";
import { type SchemaNode, schemaOf } from "../../schema/node.js";
import { forEachChild, unwrapped } from "../../schema/walk.js";

type Bag = Record<string, unknown>;

/** Shares out the bits of delta encodings among the fields that took them. */
export class FieldBits {
  /** By path, with `[]` for any item. A container's own flags, lengths and keys are its framing. */
  readonly bits = new Map<string, number>();
  readonly #writer = new BitWriter();

  add(path: string, bits: number): void {
    if (bits > 0) this.bits.set(path, (this.bits.get(path) ?? 0) + bits);
  }

  /** Counts one value against its base, and returns all the bits that it takes. */
  weigh(path: string, node: SchemaNode, value: unknown, base: unknown): number {
    const ops = opsOf(node);
    this.#writer.reset();
    ops.encode(this.#writer, value, base);
    const bits = this.#writer.bitLength;
    this.add(
      isContainer(node) ? `${path || "state"} (framing)` : path,
      bits - (ops.equal(value, base) ? 0 : this.#weighParts(path, node, value, base)),
    );
    return bits;
  }

  #weighParts(path: string, node: SchemaNode, value: unknown, base: unknown): number {
    if (!isContainer(node)) return 0;
    const parent = unwrapped(node);
    let bits = 0;
    forEachChild(parent, value, base, (child, part, earlier, key) => {
      const isField = parent.kind === "struct" || parent.kind === "union";
      // A collection sends a run of unchanged entries as one.
      if ("keyNode" in parent && earlier !== undefined && opsOf(child).equal(part, earlier)) return;
      // A server-only field is on the wire as a flag at most, which stays with its struct.
      if (isField && child.kind === "serverOnly") return;
      const blank = (): unknown => {
        const made = opsOf(child).create();
        return "key" in parent ? { ...(made as Bag), [parent.key]: key } : made;
      };
      const childPath = isField ? (path === "" ? `${key}` : `${path}.${key}`) : `${path}[]`;
      bits += this.weigh(childPath, child, part, earlier === undefined ? blank() : earlier);
    });
    return bits;
  }
}

function isContainer(node: SchemaNode): boolean {
  if (node.kind === "optional" || node.kind === "unpredicted") return isContainer(node.inner);
  return ["struct", "union", "list", "keyed", "map", "record"].includes(node.kind);
}

function opsOf(node: SchemaNode): Ops<unknown> {
  return compile(schemaOf(node));
}
