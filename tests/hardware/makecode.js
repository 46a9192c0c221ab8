// Opens MakeCode projects with MakeCode's own compiler, and runs them in its simulator's runtime.
//
// Each line of input is a request, and gets one line of answer. See makecode.py.
// The robot is a stand-in, and its clock passes only when the program pauses or waits.
const fs = require("fs");
const path = require("path");
const readline = require("readline");
const vm = require("vm");

const installed = (...parts) => path.join(process.argv[2], ...parts);
const load = (file) => vm.runInThisContext(fs.readFileSync(installed(file), "utf8"), file);
const answer = (content) => process.stdout.write(JSON.stringify(content) + "\n");
console.log = console.error;
module.paths.push(installed());
// The runtime breaks off long work by the wall clock, which would reorder a test's events.
Date.now = () => 0;

const { LZMA } = require("lzma/src/lzma_worker.js");
load("pxt-core/pxtcompiler/ext-typescript/lib/typescript.js");
load("pxt-core/built/pxtlib.js");
load("pxt-core/built/pxtcompiler.js");
load("pxt-core/built/pxtsim.js");
globalThis.require = require;
pxt.setAppTarget(require(installed("pxt-microbit/built/target.json")));

// The package has the boards' runtime ready built, which the editor would get from the internet.
pxt.SimpleHost.prototype.getHexInfoAsync = async ({ sha }) => ({
  hex: fs.readFileSync(installed(`pxt-microbit/built/hexcache/${sha}.hex`), "utf8").split(/\r?\n/),
});

function open(file) {
  const project = JSON.parse(LZMA.decompress(fs.readFileSync(file)));
  if (project.meta.cloudId !== pxt.CLOUD_ID + pxt.appTarget.id) throw Error("not for a micro:bit");
  return JSON.parse(project.source);
}

async function compile(files, variant) {
  pxt.setAppTargetVariant(variant ?? null, { temporary: true });
  const options = await pxt.simpleGetCompileOptionsAsync({ ...files }, { native: Boolean(variant) });
  const result = pxtc.compile({ ...options, ast: true });
  const errors = result.diagnostics.map(pxtc.getDiagnosticString).join("");
  if (!result.success || errors) throw Error(errors);
  return { ...result, options };
}

/** The program as the editor's blocks, and those that the project adds to the toolbox. */
function blocks({ ast, options }) {
  const offered = pxtc.getBlocksInfo(pxtc.getApiInfo(ast, options.jres)).blocks;
  return {
    program: pxtc.decompile(ast, options, "main.ts").outfiles["main.blocks"],
    toolbox: offered.filter((each) => each.namespace === "goodbot").map((each) => each.attributes.block),
  };
}

async function run(code, { inputs = {}, numbers = [], presses = [], changes = [], until = 0 }) {
  const log = [], written = [], handlers = {}, sleepers = [];
  let now = 0, asked = "", taken = 0;
  const put = (name, value) => log.push([now, String(name), value]);
  const pin = (id) => id - 100;
  const buffer = (bytes) => new pxsim.RefBuffer(Uint8Array.from(bytes));

  pxsim.initCurrentRuntime = pxsim.initBareRuntime;
  const runtime = new pxsim.Runtime({ type: "run", code });
  Object.assign(pxsim.control, {
    millis: () => Math.floor(now),
    micros: () => Math.floor(1000 * now),
    waitMicros(microseconds) {
      now += microseconds / 1000;
      sleepers.push([-1, pxsim.getResume()]);
    },
    inBackground: (body) => void sleepers.push([now, () => runtime.runFiberAsync(body)]),
    onEvent: () => {},
  });
  pxsim.basic.pause = (milliseconds) => void sleepers.push([now + milliseconds, pxsim.getResume()]);
  pxsim.basic.showString = (text) => (put("display", text), pxsim.basic.pause(1000));
  pxsim.input = {
    onButtonPressed: (button, body) => void (handlers[["", "A", "B", "AB"][button]] = body),
    buttonIsPressed: (button) => Boolean(inputs[" ab"[button]]),
    // A test's own main.ts gets its numbers this way, and gives its results to `serial`.
    lightLevel: () => numbers[taken++],
  };
  pxsim.serial = { writeString: (text) => void written.push(Number(text)) };
  pxsim.pins = {
    createBuffer: pxsim.BufferMethods.createBuffer,
    setPull: () => {},
    digitalReadPin: (id) => Number(inputs[pin(id)] === 1),
    analogReadPin: (id) => inputs[pin(id)] ?? 0,
    pulseIn: (id) => ((now += inputs["echo milliseconds"] ?? 0), inputs[pin(id)] ?? 0),
    digitalWritePin: (id, level) => void put(pin(id), level),
    analogWritePin: (id, duty) => void put(pin(id), duty / 1023),
    servoSetPulse: (id, microseconds) => void put(pin(id), microseconds / 20000),
    i2cWriteBuffer(address, { data }) {
      if (inputs["switched off"]) return -1010;
      asked = [...data].join(" ");
      put(`i2c ${address}`, [...data]);
      return 0;
    },
    i2cReadBuffer(address, count) {
      const given = inputs[`i2c ${address} ${asked}`] ?? inputs[`i2c ${address}`] ?? [];
      return buffer([...given, ...Array(count).fill(0)].slice(0, count));
    },
  };

  for (const [time, button] of presses) sleepers.push([time, () => runtime.runFiberAsync(handlers[button])]);
  for (const [time, given] of changes) sleepers.push([time, () => Object.assign(inputs, given)]);
  let failure;
  runtime.errorHandler = (error) => void (failure = error);
  pxsim.Runtime.messagePosted = (message) => void (failure ??= message.exceptionMessage);
  sleepers.push([-1, () => runtime.run(() => {})]);
  while (now <= until && sleepers.length && !failure) {
    const [time, wake] = sleepers.sort((a, b) => a[0] - b[0]).shift();
    now = Math.max(now, time);
    wake();
    await new Promise(setImmediate);
  }
  runtime.kill();
  if (failure) throw Error(failure);
  return { log, written };
}

async function serve(request) {
  const files = { ...open(request.file), ...request.replace };
  const compiled = await compile(files, request.variant);
  if (request.variant) return { hex: compiled.outfiles["binary.hex"] };
  return request.blocks ? blocks(compiled) : run(compiled.outfiles["binary.js"], request);
}

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    answer(await serve(JSON.parse(line)).catch((error) => ({ error: String(error.stack ?? error) })));
  }
  process.exit();
})();
