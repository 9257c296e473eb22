// Serves a site as an ordinary host does, gzipped, over a slow line.
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

/** 1.6 Mbit/s and 150 ms, which is what Lighthouse calls slow 4G. */
const [BYTES_PER_MS, LATENCY_MS] = [200, 150];
const PACKET = 2000;
const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

export async function slowHost(site: string) {
  const files = new Map<string, Buffer>();
  for (const entry of readdirSync(site, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())) {
    const file = path.join(entry.parentPath, entry.name);
    files.set(`/${path.relative(site, file)}`, gzipSync(readFileSync(file)));
  }
  /** When each packet went and its size. */
  const packets: { time: number; bytes: number }[] = [];
  // All responses share the line.
  let freeAt = 0;
  const server = createServer((request, response) => {
    const name = new URL(request.url ?? "", "http://host").pathname.replace(/\/$/, "/index.html");
    const body = files.get(name);
    if (body === undefined) return void response.writeHead(404).end();
    const type = TYPES[path.extname(name)] ?? "application/octet-stream";
    void sleep(LATENCY_MS).then(async () => {
      response.writeHead(200, { "content-type": type, "content-encoding": "gzip", "cache-control": "max-age=600" });
      for (let at = 0; at < body.length && !response.destroyed; at += PACKET) {
        const packet = body.subarray(at, at + PACKET);
        // A timer that is a little late costs the line nothing.
        freeAt = Math.max(freeAt, Date.now() - 10) + packet.length / BYTES_PER_MS;
        await sleep(freeAt - Date.now());
        response.write(packet);
        packets.push({ time: Date.now(), bytes: packet.length });
      }
      response.end();
    });
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { address: `http://127.0.0.1:${String((server.address() as AddressInfo).port)}/`, packets, close };
}
