import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { until } from "./support.js";

/** Runs nginx until the test ends. `siteIn` is given a folder for its files, and returns what the `http` block holds. */
export async function startNginx(siteIn) {
  const folder = mkdtempSync(join(tmpdir(), "tickproof-"));
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const configure = (site) => {
    const whole = `daemon off; pid pid; error_log log notice; events {} http { access_log off; ${paths.join(" ")} ${site} }`;
    writeFileSync(join(folder, "nginx.conf"), whole);
  };
  configure(siteIn(folder));
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { env, stdio: "inherit" });
  const closed = new Promise((resolve) => nginx.on("close", resolve));
  onTestFinished(async () => {
    nginx.kill("SIGTERM");
    await closed;
    rmSync(folder, { recursive: true });
  });
  await once(nginx, "spawn").catch(() => {
    throw new Error("This test needs nginx. On Debian: apt-get install nginx-light");
  });
  await until(() => existsSync(join(folder, "pid")));
  return {
    folder,
    /** As `nginx -s reload`. Resolves once the old worker takes no more connections. It works once. */
    async reload(site) {
      configure(site);
      nginx.kill("SIGHUP");
      await until(() => readFileSync(join(folder, "log"), "utf8").includes("gracefully shutting down"));
    },
  };
}
