// Serves folders to this machine alone: `node serve.js FOLDER PORT`.

import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

/** They isolate the page, for which browsers give it a finer clock. It works without them. */
const HEADERS = new Map([
  ["Cross-Origin-Opener-Policy", "same-origin"],
  ["Cross-Origin-Embedder-Policy", "require-corp"],
]);

/** Each file comes from the first of `folders` that has it. Port 0 is any free one. */
export async function serve(folders, port = 0) {
  const handlers = folders.map((folder) => sirv(folder, { dev: true }));
  const server = createServer((request, response) => {
    for (const [name, value] of HEADERS) response.setHeader(name, value);
    const from = (index) =>
      index < handlers.length
        ? handlers[index](request, response, () => from(index + 1))
        : response.writeHead(404).end();
    from(0);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { origin: `http://127.0.0.1:${server.address().port}`, close };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder, port] = process.argv.slice(2);
  try {
    console.error(`Open ${(await serve([folder], Number(port))).origin}/ (Ctrl-C stops it)`);
  } catch (error) {
    console.error(
      `Cannot serve on port ${port}: ${error.message}\nName another, as in: make run-web PORT=8081`,
    );
    process.exitCode = 1;
  }
}
