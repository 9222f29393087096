// The machines of a match, and where on one a fault showed. The page of a live check loads this, so it imports nothing.

export const ROLES = ["server", "client", "checker"] as const;

/**
 * What a machine does in a match. The server decides the confirmed ticks, also when it is the host of peers. A client
 * plays one seat. A checker takes no part, and only runs code again for the lab.
 */
export type MachineRole = (typeof ROLES)[number];

/** One machine of a match. Its name tells it from the others, and its role decides how its faults are treated. */
export interface MachineId {
  readonly name: string;
  readonly role: MachineRole;
}

export const SERVER: MachineId = { name: "server", role: "server" };

export function clientAt(seat: number): MachineId {
  return { name: `seat ${seat}`, role: "client" };
}

/** The call in which a fault showed. */
export interface Whereabouts {
  /** The machine's name. */
  readonly machine: string;
  readonly role: MachineRole;
  /** The name of the rule, or of whatever else was running, such as "bot" or "renderer". */
  readonly rule: string;
  readonly seat: number | null;
}

export function whereOn({ name, role }: MachineId, rule: string, seat: number | null = null): Whereabouts {
  return { machine: name, role, rule, seat };
}
