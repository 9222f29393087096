// The modules that describe the computer and its load. Every machine is the same idle one.
import os from "node:os";
import perfHooks from "node:perf_hooks";
import v8 from "node:v8";
import { MEMORY, TOTAL_MEMORY, USER_ID } from "./process.js";
import { copyOf, type Exports, guardedCopy, type System } from "./system.js";

const CORES = 4;

export function osModule({ machine, setup, env }: System): Exports {
  const homedir = (): string => env.HOME ?? "/home/player";
  const card = (address: string, netmask: string, bits: number, internal: boolean) => [
    { address, netmask, family: "IPv4", mac: "00:00:00:00:00:00", internal, cidr: `${address}/${bits}` },
  ];
  const core = () => ({ model: "Simulated", speed: 3000, times: { user: 0, nice: 0, sys: 0, idle: 1000, irq: 0 } });
  const replaced = {
    hostname: () => machine.name.replaceAll(" ", "-"),
    homedir,
    tmpdir: () => env.TMPDIR ?? (process.platform === "win32" ? os.tmpdir() : "/tmp"),
    userInfo: () => ({ uid: USER_ID, gid: USER_ID, username: "player", homedir: homedir(), shell: null }),
    uptime: () => machine.uptimeMs() / 1000,
    loadavg: () => [0, 0, 0],
    totalmem: () => TOTAL_MEMORY,
    freemem: () => TOTAL_MEMORY / 2,
    cpus: () => Array.from({ length: CORES }, core),
    availableParallelism: () => CORES,
    getPriority: () => 0,
    setPriority() {},
    networkInterfaces: () => ({
      lo: card("127.0.0.1", "255.0.0.0", 8, true),
      eth0: card(setup.adapter.address, "255.255.255.0", 24, false),
    }),
  };
  return guardedCopy(machine, "os", os, replaced, /^(arch|endianness|machine|platform|release|type|version)$/);
}

export function perfHooksModule({ global }: System): Exports {
  // The simulated event loop is never late, so its histogram stays empty.
  const monitorEventLoopDelay = () =>
    Object.assign(perfHooks.createHistogram(), { enable: () => true, disable: () => true });
  const ownClasses = Object.keys(perfHooks).filter((name) => /^performance/i.test(name) && name in global.value);
  const own = Object.fromEntries(ownClasses.map((name) => [name, global.value[name]]));
  return copyOf(perfHooks, { ...own, monitorEventLoopDelay });
}

export function v8Module({ machine }: System): Exports {
  const replaced = {
    getHeapStatistics: () => ({
      ...Object.fromEntries(Object.keys(v8.getHeapStatistics()).map((name) => [name, 0])),
      total_heap_size: MEMORY.heapTotal,
      used_heap_size: MEMORY.heapUsed,
      total_available_size: TOTAL_MEMORY / 4,
      heap_size_limit: TOTAL_MEMORY / 2,
    }),
    getHeapSpaceStatistics: () => [],
    // Flags only tune the engine, which all machines share.
    setFlagsFromString() {},
  };
  return guardedCopy(machine, "v8", v8, replaced, /serialize|cachedDataVersionTag/i);
}
