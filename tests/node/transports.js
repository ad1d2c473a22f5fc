// Scenes for runtime/transports.ts and pipes.ts, on loopback and with child processes. Run in the compiled
// package's folder, with a scene's name.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import { WebSocket, WebSocketServer } from "ws";

const MODULE = pathToFileURL("runtime/pipes.js");
const { child } = await import(MODULE);
const { adapt, websocket } = await import(pathToFileURL("runtime/transports.js"));
const { framed, Splitter } = await import(pathToFileURL("runtime/framing.js"));
const MIB = 2 ** 20;

function heard(transport) {
  const messages = [];
  const ended = new Promise((end) => transport.listen((data) => messages.push(data), end));
  return { messages, ended };
}

async function serving(onConnection, options) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, ...options });
  await once(server.on("connection", onConnection), "listening");
  return `ws://127.0.0.1:${server.address().port}`;
}

const connect = (url, maxSize = MIB) => websocket(url, {}, {}, "", maxSize);
const program = (code) => [process.execPath, "--input-type=module", "-e", code];
const run = (code, framing = "lines", maxSize = MIB) => child(program(code), framing, maxSize);
const firstMessage = (transport) => new Promise((got) => transport.listen(got, () => {}));
const assertGone = (pid) => assert.throws(() => process.kill(Number(pid), 0), { code: "ESRCH" });

function split(framing, text, step, maxSize = MIB) {
  const frames = [];
  const splitter = new Splitter(framing, maxSize, (frame) => frames.push(frame));
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += step) splitter.push(bytes.subarray(at, at + step));
  splitter.end();
  return frames;
}

/** The module as a page's bundle, where there is no `process`. */
function inPage(globals) {
  const options = { bundle: true, write: false, globalName: "page", platform: "browser" };
  const built = buildSync({ entryPoints: ["runtime/transports.js"], ...options });
  assert.deepEqual(built.warnings, []);
  return runInNewContext(`${built.outputFiles[0].text}; page`, { TextEncoder, ...globals });
}

const scenes = {
  frames_survive_any_split() {
    const counted = 'Content-Length: 6\r\n\r\n"😀"A: b\r\ncontent-length:3\r\n\r\n1\n2';
    for (let step = 1; step < 70; step++) {
      assert.deepEqual(split("lines", '"é😀"\n\r\n\n1\r\n2', step), ['"é😀"', "1\r", "2"]);
      const frames = split("content-length", `${counted}Content-Length: 0\r\n\r\n`, step);
      assert.deepEqual(frames, ['"😀"', "1\n2", ""]);
    }
    assert.equal(split("lines", "x".repeat(16 * MIB), 64, 16 * MIB)[0].length, 16 * MIB);
  },

  bad_streams_are_refused() {
    const bad = (text, why) => assert.throws(() => split("content-length", text, 7, 10), why);
    bad("Content-Length: 11\r\n\r\n", /larger than 10 bytes/);
    for (const size of ["-1", "1e1", "", "0x1"]) bad(`Content-Length: ${size}\r\n\r\n`, /no valid/);
    bad("A: b\r\n".repeat(2000), /header is longer/);
    bad("Content-Length: 5\r\n\r\n", /inside a frame/);
    bad("Content-Length: 5\r\n\r\n12", /inside a frame/);
    assert.deepEqual(split("lines", "ééééé\n", 3, 10), ["ééééé"]);
    assert.throws(() => split("lines", "éééééx\n", 3, 10), /larger than 10 bytes/);
    assert.deepEqual(split("lines", [34, 255, 34, 10], 9), [Buffer.of(34, 255, 34)]);
  },

  async a_childs_frames_come_before_its_status() {
    const transport = await run("console.log('1\\n2'); process.exitCode = 3");
    transport.pause();
    const { messages, ended } = heard(transport);
    await sleep(200);
    assert.deepEqual(messages, []);
    transport.resume();
    const { normal, code } = await ended;
    assert.deepEqual([messages, normal, code], [["1", "2"], false, 3]);
    await assert.rejects(transport.send("1"));
    assert.equal((await heard(await run("")).ended).normal, true);
    assert.match((await heard(await run("process.kill(process.pid)")).ended).reason, /SIGTERM/);
  },

  async a_child_gets_its_arguments_as_text() {
    const code = "console.log(process.argv[1], process.env.A, process.cwd())";
    const options = { env: { A: "b" }, cwd: "/" };
    const transport = await child([...program(code), "$A; *"], "lines", MIB, options);
    assert.equal(await firstMessage(transport), "$A; * b /");
    await assert.rejects(transport.send(Uint8Array.of(1)), /cannot carry a binary/);
    await assert.rejects(child(["./missing"], "lines", MIB), { code: "ENOENT" });
    await assert.rejects(child("node server.js", "lines", MIB), /as a list/);
  },

  async an_endless_line_ends_the_child() {
    const transport = await run(`
      import { writeSync } from "node:fs";
      console.log(process.pid);
      try { for (;;) writeSync(1, "x".repeat(999)); } catch {}`, "lines", 1000);
    const { messages, ended } = heard(transport);
    assert.match((await ended).reason, /larger than 1000 bytes/);
    assertGone(messages[0]);
  },

  async slow_a_stubborn_child_is_reaped() {
    const transport = await run(`
      process.on("SIGTERM", () => {});
      console.log(process.pid);
      setTimeout(() => {}, 20_000);`);
    const pid = await firstMessage(transport);
    const blocked = assert.rejects(transport.send("x".repeat(4 * MIB)));
    await transport.close();
    assertGone(pid);
    await blocked;
  },

  async slow_what_a_launcher_started_is_stopped_too() {
    const script = "(trap '' TERM; exec sleep 20 2>&-) & echo $!; wait";
    const transport = await child(["sh", "-c", script], "lines", MIB);
    const pid = await firstMessage(transport);
    await transport.close();
    await sleep(100);
    // It is gone, or waits for init to reap it.
    assert.match(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout, /^(Z.*\n)?$/);
  },

  async slow_a_grandchild_cannot_hold_the_connection_open() {
    const transport = await child(["sh", "-c", "sleep 20 2>&- & echo $!; exit 4"], "lines", MIB);
    const { messages, ended } = heard(transport);
    assert.equal((await ended).code, 4);
    process.kill(Number(messages[0])); // Throws if the end had waited for it.
  },

  a_child_does_not_outlive_its_parent() {
    const [node, ...argv] = program(`
      import { child } from "${MODULE}";
      const late = "setTimeout(() => console.error('alive'), 60_000)";
      await child([process.execPath, "-e", late], "lines", 9);
      process.exit();`);
    const { status, stderr } = spawnSync(node, argv, { encoding: "utf8" });
    assert.deepEqual([status, stderr], [0, ""]);
  },

  stray_output_goes_to_stderr() {
    const [node, ...argv] = program(`
      import { stdio } from "${MODULE}";
      const transport = await stdio("content-length", 99);
      const echo = (text) => (console.log("a"), process.stdout.write("b"), transport.send(text));
      transport.listen(echo, (end) => (console.info(end.normal), transport.close()));`);
    const input = 'Content-Length: 4\r\n\r\n"é"';
    const { status, stdout, stderr } = spawnSync(node, argv, { input, encoding: "utf8" });
    assert.deepEqual([status, stdout, stderr], [0, input, "a\nbtrue\n"]);
  },

  async the_handshake_keeps_values_as_text() {
    const url = await serving((socket, { url, headers }) => {
      socket.send(JSON.stringify([url, headers.key, "absent" in headers, socket.protocol]));
    });
    const parameters = { model: "a/b?$&#", q: "x&y=é {model}", on: false, no: undefined };
    const open = async (...given) => JSON.parse(await firstMessage(await websocket(...given)));
    const query = "q=x%26y%3D%C3%A9%20%7Bmodel%7D&on=false";
    assert.deepEqual(
      await open(`${url}/{model}`, parameters, { Key: 7, Absent: undefined }, "v1", MIB),
      [`/a%2Fb%3F%24%26%23?${query}`, "7", false, "v1"],
    );
    assert.equal((await open("/{m}", { q: 2 }, {}, "", MIB, `${url}/b?c`))[0], "/b?c&q=2");
    await assert.rejects(open("/{m}", { m: 1 }, {}, "", MIB, `${url}/b`), /no place for m/);
    await assert.rejects(open("wss://{m}.x/a", { m: 1 }, {}, "", MIB, url), /no place for m/);
    assert.equal((await open("wss://x/a/{m}", { m: 1 }, {}, "", MIB, `${url}/`))[0], "/a/1");
    assert.equal((await open("wss://x/a/{m}", { m: 1 }, {}, "", MIB, `${url}?c`))[0], "/a/1?c");
    assert.equal((await open("wss://x/a/{m}", {}, {}, "", MIB, url))[0], "/");
    await assert.rejects(open(`${url}/{model}`, { model: ".." }, {}, "", MIB), /needs model/);
    await assert.rejects(open(url, {}, { Key: "a\r\nB: c" }, "", MIB), /Invalid character/);
    await assert.rejects(connect("/only/a/path"), /starts with ws:/);
    await assert.rejects(connect(await serving(() => {}, { verifyClient: () => false })), /401/);
  },

  async early_messages_and_the_close_code_arrive() {
    const url = await serving((socket) => {
      socket.send("1");
      socket.send(Uint8Array.of(2));
      socket.close(4401, "Who?");
    });
    const transport = await connect(url);
    await sleep(50);
    const { messages, ended } = heard(transport);
    assert.deepEqual(await ended, { normal: false, code: 4401, reason: "Who?" });
    assert.deepEqual(messages, ["1", Uint8Array.of(2)]);
    assert.equal((await heard(transport).ended).code, 4401);
  },

  async our_own_close_has_the_code_1000() {
    const closed = [];
    const transport = await connect(await serving((socket) => closed.push(once(socket, "close"))));
    transport.close();
    assert.equal((await closed[0])[0], 1000);
  },

  async a_socket_refuses_a_large_frame() {
    const url = await serving((socket) => ["ééééé", "éééééx"].forEach((text) => socket.send(text)));
    for (const open of [websocket, inPage({ WebSocket }).websocket]) {
      const { messages, ended } = heard(await open(url, {}, {}, "", 10));
      const { normal, reason } = await ended;
      assert.deepEqual([messages, normal], [["ééééé"], false]);
      assert.match(reason, /Max payload size|larger than 10 bytes/);
    }
  },

  async a_pause_holds_the_sender_back() {
    let sent = 0;
    const url = await serving(async (socket) => {
      for (const server = adapt(socket); sent < 64; sent++) await server.send("x".repeat(MIB));
      socket.close();
    });
    const transport = await connect(url);
    transport.pause();
    const { messages, ended } = heard(transport);
    await sleep(300);
    assert.ok(sent < 32 && !messages.length, `${sent} were sent`);
    transport.resume();
    assert.deepEqual([(await ended).normal, messages.length], [true, 64]);
  },

  async a_connecting_socket_sends_in_order() {
    const got = [];
    const socket = new WebSocket(await serving((peer) => peer.on("message", (m) => got.push(`${m}`))));
    socket.addEventListener("open", () => adapt(socket).send("2"));
    const transport = adapt(socket);
    assert.equal(adapt(socket), transport);
    assert.equal(adapt(transport), transport);
    await transport.send("1");
    transport.pause();
    transport.close();
    await once(socket, "close");
    assert.deepEqual(got, ["1", "2"]);
    const refused = new WebSocket(await serving(() => {}, { verifyClient: () => false }));
    await assert.rejects(adapt(refused).send("1"), /closed/);
  },

  async ws_asks_for_no_compression() {
    const answer = (socket) => socket.send(`[${socket.extensions}]`);
    const url = await serving(answer, { perMessageDeflate: true });
    assert.equal(await firstMessage(await websocket(url, {}, {}, "", MIB)), "[]");
  },

  async nodes_own_socket_sends_headers() {
    const url = await serving((socket, { headers }) => socket.send(headers.key + socket.protocol));
    // In a data: URL, the module cannot find `ws`.
    const options = { bundle: true, write: false, format: "esm" };
    const { text } = buildSync({ entryPoints: ["runtime/transports.js"], ...options }).outputFiles[0];
    const [node, ...argv] = program(`
      const { websocket } = await import("data:text/javascript;base64,${btoa(text)}");
      const transport = await websocket("${url}", {}, { Key: "k" }, "v1", 9);
      transport.listen((text) => (console.log(text, transport.pause), transport.close()), () => {});`);
    const { stdout } = await promisify(execFile)(node, ["--experimental-websocket", ...argv]);
    assert.equal(stdout, "kv1 undefined\n");
  },

  async a_page_says_what_it_cannot_do() {
    const url = await serving(() => {});
    const { websocket } = inPage({ WebSocket });
    await assert.rejects(websocket(url, {}, { Key: "k" }, "", 9), /cannot send the header Key/);
    await assert.rejects(inPage({}).websocket(url, {}, {}, "", 9), /npm install ws/);
  },
};

await scenes[process.argv[2]]();
console.log("passed");
process.exit();
