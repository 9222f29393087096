import { BitWriter } from "../../schema/bits.js";
import { compile, type Ops } from "../../schema/compile.js";
import { type SchemaNode, schemaOf } from "../../schema/node.js";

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
    let bits = 0;
    if (node.kind === "unpredicted") return this.#weighParts(path, node.inner, value, base);
    if (node.kind === "optional" && value !== null)
      return this.#weighParts(path, node.inner, value, base ?? opsOf(node.inner).create());
    if (node.kind === "struct") {
      for (const { name, node: field } of node.fields) {
        // It is on the wire as a flag at most, which stays with its struct.
        if (field.kind === "serverOnly") continue;
        bits += this.weigh(path === "" ? name : `${path}.${name}`, field, (value as Bag)[name], (base as Bag)[name]);
      }
    } else if (node.kind === "list" || node.kind === "keyed") {
      const keyOf = (item: Bag, index: number): unknown => (node.kind === "keyed" ? item[node.key] : index);
      const earlier = new Map((base as Bag[]).map((item, index) => [keyOf(item, index), item]));
      for (const [index, item] of (value as Bag[]).entries()) {
        const key = keyOf(item, index);
        const blank = (): unknown => {
          const made = opsOf(node.item).create();
          return node.kind === "keyed" ? { ...(made as Bag), [node.key]: key } : made;
        };
        bits += this.weigh(`${path}[]`, node.item, item, earlier.has(key) ? earlier.get(key) : blank());
      }
    }
    return bits;
  }
}

function isContainer(node: SchemaNode): boolean {
  if (node.kind === "optional" || node.kind === "unpredicted") return isContainer(node.inner);
  return node.kind === "struct" || node.kind === "list" || node.kind === "keyed";
}

function opsOf(node: SchemaNode): Ops<unknown> {
  return compile(schemaOf(node));
}
