// Uses the module of library.fut as a program under Node would.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import Module, {
  FutharkArray,
  FutharkContext,
  FutharkError,
  FutharkModule,
  FutharkOpaque,
  newFutharkContext,
} from "./library.mjs";

const traces = [];
const module = await Module({ threads: 3, printErr: (line) => traces.push(line) });
const fut = new FutharkModule();
await fut.init(module);
after(() => fut.free());

test("arrays go in and come out", async () => {
  const doubled = await fut.entry.double(fut.i32_1d.from_data(new Int32Array([1, -2, 3]), 3));
  assert.ok(doubled instanceof FutharkArray);
  assert.deepEqual(doubled.shape(), new BigInt64Array([3n]));
  assert.deepEqual(await doubled.values(), new Int32Array([2, -4, 6]));
  const rows = fut.types["[][]u64"].from_jsarray([[1, 2n ** 64n - 1n], [3, 4], [5, 6]]);
  assert.deepEqual(fut.entry.flip(rows).toArray(), [[1n, 3n, 5n], [2n ** 64n - 1n, 4n, 6n]]);
  assert.deepEqual(fut.entry.flip(fut.u64_2d.from_data([], 0, 2)).toArray(), [[], []]);
});

test("scalars keep their whole range", () => {
  const limits = [-128, 255, -32768, 65535, 2 ** 32 - 1, -(2n ** 63n), 2n ** 64n - 1n];
  assert.deepEqual(fut.entry.same(...limits), limits);
  const [flags, flag] = fut.entry.negate(fut.bool_1d.from_jsarray([true, false]), false);
  assert.deepEqual([flags.toArray(), flag], [[false, true], true]);
  assert.deepEqual(flags.toTypedArray(), new Uint8Array([0, 1]));
  const [halves, half] = fut.entry.halve(fut.f16_1d.from_data(new Float32Array([3, 1e6]), 2), 0.5);
  assert.deepEqual([halves.toTypedArray(), half], [new Float32Array([1.5, Infinity]), 0.25]);
});

test("other values are opaque", () => {
  const point = fut.entry.point(3, 4);
  assert.ok(point instanceof FutharkOpaque);
  assert.equal(point.project("y"), 4);
  assert.equal(fut.entry.norm(fut.types.point.from_fields(6, 8)), 10);
  assert.deepEqual(fut.entry.points(3).project("x").toArray(), [0, 1, 2]);
  assert.equal(fut.entry.radius(fut.entry.circle(2)), 2);
  assert.throws(() => point.project("z"), /point has no field "z"/);
});

test("a failure is an exception, and the module goes on", () => {
  const xs = fut.i32_1d.from_jsarray([5, 6]);
  assert.throws(() => fut.entry.at(xs, 2), FutharkError);
  assert.throws(() => fut.entry.at(xs, 2n ** 32n), /Index \[4294967296\] out of bounds[^]*library.fut/);
  for (const size of [2 ** 28, 2 ** 29 + 1, 2 ** 32 + 1, 2n ** 62n]) {
    assert.throws(() => fut.entry.count(size), /Out of memory/);
  }
  assert.throws(() => fut.entry.recurse(1e9), /Recursion is too deep/);
  assert.equal(fut.entry.recurse(1000), 304412n);
  assert.equal(fut.entry.at(xs, 1), 6);
});

test("wrong arguments are refused", async () => {
  const xs = fut.i32_1d.from_jsarray([5, 6]);
  assert.throws(() => fut.entry.at(xs), /at takes 2 values, not 1/);
  assert.throws(() => fut.entry.at([5, 6], 0), /at, xs: expected a \[\]i32, not an object/);
  assert.throws(() => fut.entry.flip(xs), /expected a \[\]\[\]u64, not a \[\]i32/);
  assert.throws(() => fut.entry.at(xs, 0.5), TypeError);
  assert.throws(() => fut.entry.at(xs, 2n ** 63n), RangeError);
  assert.throws(() => fut.entry.point("1", 2), /expected a number of type f32, not "1"/);
  assert.throws(() => fut.i32_1d.from_data([2 ** 31], 1), /beyond the range of i32/);
  assert.throws(() => fut.i32_1d.from_data([1, 2], 3), /2 elements do not fill the shape \[3\]/);
  assert.throws(() => fut.u64_2d.from_data([1], -1, -1), /cannot have size -1/);
  assert.throws(() => fut.u64_2d.from_jsarray([[1], [2, 3]]), /expected 1 elements in each row/);
  assert.throws(() => fut.bool_1d.from_data(new Uint8Array([2]), 1), /expected a boolean/);

  const other = new FutharkModule();
  assert.throws(() => other.report(), /needs `await init\(\)` first/);
  await other.init(module);
  const foreign = other.i32_1d.from_jsarray([1]);
  assert.throws(() => fut.entry.double(foreign), /of another FutharkModule/);
  other.free();
  assert.throws(() => foreign.toArray(), /the FutharkModule has been freed/);
  foreign.free();
  xs.free();
  xs.free();
  assert.throws(() => fut.entry.double(xs), /this \[\]i32 has been freed/);
});

test("a consumed value is gone, and no other changes", () => {
  const [xs, ys] = [[1, 2], [9]].map((each) => fut.i32_1d.from_jsarray(each));
  const alias = fut.entry.shared(xs);
  assert.throws(() => fut.entry.mark(xs, xs), /mark consumes a value that it is given twice/);
  assert.deepEqual(fut.entry.mark(xs, ys).toArray(), [9, 2]);
  assert.deepEqual(alias.toArray(), [1, 2]);
  assert.throws(() => xs.toArray(), /has been consumed by an entry point/);
  xs.free();
});

test("a first parallel call works when memory is full", async () => {
  const full = new FutharkModule();
  await full.init(await Module({ threads: 4 }));
  for (const size of [2 ** 28, 2 ** 24, 2 ** 20]) {
    assert.throws(() => {
      for (;;) full.entry.blank(size);
    }, /Out of memory/);
  }
  assert.equal(full.entry.total(7_000_000), 14_000_000n);
});

test("loading defines no global", () => assert.equal(globalThis.Worker, undefined));

test("values outlast the memory's growth, and freed memory is used again", () => {
  const small = fut.i32_1d.from_jsarray([7]);
  for (let turn = 0; turn < 30; turn++) {
    const large = fut.entry.count(10_000_000);
    assert.equal(large.shape()[0], 10_000_000n);
    large.free();
  }
  assert.deepEqual(small.toArray(), [7]);
});

test("threads share work, and their traces arrive", () => {
  assert.equal(fut.entry.total(7_000_000), 14_000_000n);
  assert.equal(fut.entry.traced(2_000_000), 1_999_999_000_000n);
  assert.equal(traces.filter((line) => line.includes("99999")).length, 20);
});

test("one thread is enough", async () => {
  const alone = new FutharkModule();
  await alone.init(await Module({ threads: 1 }));
  assert.equal(alone.entry.total(7_000_000), 14_000_000n);
});

test("a context has options", async () => {
  const tuned = new FutharkModule();
  await assert.rejects(tuned.init(module, { tuning: { size: 1 } }), /no tuning parameter "size"/);
  await tuned.init(module, { profiling: true, tuning: { scale: 2n ** 40n } });
  assert.equal(tuned.entry.tuned(), 2n ** 40n);
  tuned.pause_profiling();
  tuned.entry.total(10);
  tuned.unpause_profiling();
  tuned.context_sync();
  tuned.clear_caches();
  assert.deepEqual(JSON.parse(tuned.report()).events.map(({ name }) => name), ["tuned"]);
  tuned.free();
  assert.equal(fut.entry.tuned(), 3n);
});

test("the first API still works", async () => {
  const context = await newFutharkContext();
  assert.ok(context instanceof FutharkContext && context instanceof FutharkModule);
  assert.deepEqual(context.double(context.new_i32_1d([4], 1n)).toArray(), [8]);
  assert.equal(context.project_opaque_pair_1(context.pair(1, 2n)), 2n);
  const { entry } = context;
  assert.deepEqual([entry.free(0), entry.constructor(0), entry["x'"](0)], [1, 2, 3]);
  context.free();
  assert.throws(() => entry.free(0), /has been freed/);
});
