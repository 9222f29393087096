// The errors of Node's networking, with the fields that it gives them on Linux.
import type { Machine } from "../core/machine.js";

const ERROR_NUMBERS = {
  EBADF: -9,
  EPIPE: -32,
  EMSGSIZE: -90,
  EADDRINUSE: -98,
  ECONNRESET: -104,
  EALREADY: -114,
  ECONNREFUSED: -111,
  ECANCELED: -125,
};

export function codedError(code: string, message: string, Kind: new (message: string) => Error = Error): Error {
  return Object.assign(new Kind(message), { code });
}

export function systemError(
  syscall: string,
  code: keyof typeof ERROR_NUMBERS,
  place?: { address: string; port: number },
): Error {
  const detail = syscall === "listen" ? ": address already in use" : "";
  const message = `${syscall} ${code}${detail}${place === undefined ? "" : ` ${place.address}:${place.port}`}`;
  return Object.assign(new Error(message), { errno: ERROR_NUMBERS[code], code, syscall }, place);
}

export function hostNotFound(hostname: string, syscall = "getaddrinfo"): Error {
  const fields = { errno: -3008, code: "ENOTFOUND", syscall, hostname };
  return Object.assign(new Error(`${syscall} ENOTFOUND ${hostname}`), fields);
}

/** Returns a port as a number, or throws as Node does. */
export function checkedPort(port: unknown, lowest = 0): number {
  const number = typeof port === "number" || (typeof port === "string" && port.trim() !== "") ? Number(port) : -1;
  if (Number.isInteger(number) && number >= lowest && number < 65_536) return number;
  const message = `Port should be >= ${lowest} and < 65536. Received ${String(port)}.`;
  throw codedError("ERR_SOCKET_BAD_PORT", message, RangeError);
}

/** Reports a part of Node that has no stand-in, and returns the error to fail it with. */
export function unsupported(machine: Machine, name: string): Error {
  return machine.block({ kind: "unsupported", name }, `${name} cannot be simulated.`);
}
