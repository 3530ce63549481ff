// Only the type checker reads this. It fails if a marked line has no error.

import Module, { FutharkModule, newFutharkContext } from "./library.mjs";

const fut = new FutharkModule();
await fut.init(await Module({ threads: 2 }), { tuning: { scale: 4 } });

const xs = fut.i32_1d.from_data(new Int32Array(2), 2);
export const elements: Int32Array = await fut.entry.double(xs).values();
export const rows: bigint[][] = fut.entry.flip(fut.u64_2d.from_jsarray([[1, 2n]])).toArray();
export const flag: boolean = fut.entry.negate(fut.bool_1d.from_jsarray([]), true)[1];
export const x: number = fut.types.point.from_fields(1, 2).project("x");
export const columns: Float32Array = fut.entry.points(2n).project("y").toTypedArray();

const context = await newFutharkContext();
export const second: bigint = context.project_opaque_pair_1(context.pair(1, 2));

// @ts-expect-error The elements have another type.
fut.entry.flip(xs);
// @ts-expect-error A size is missing.
fut.u64_2d.from_data([1n], 1);
// @ts-expect-error A point is not a shape.
fut.entry.radius(fut.entry.point(1, 2));
// @ts-expect-error The result has 64 bits.
export const total: number = fut.entry.total(3);
