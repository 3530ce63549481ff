// Draws tracer.fut on the canvas: roughly while the camera moves, and finely once it rests.
//
//     raido wasm-multicore --library tracer.fut
//     python3 serve.py

const canvas = document.querySelector("canvas");
const status = document.querySelector("output");
const camera = { turn: 0.35, tilt: 0.2, distance: 7 };

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

async function start() {
  const { default: Module, FutharkModule } = await import("./tracer.mjs");
  const module = await Module();
  const tracer = new FutharkModule();
  await tracer.init(module);

  function draw(side) {
    const { width, height } = canvas;
    const began = performance.now();
    const frame = tracer.entry.frame(width, height, side, camera.turn, camera.tilt, camera.distance);
    const bytes = new Uint8ClampedArray(frame.toTypedArray().buffer);
    frame.free();
    canvas.getContext("2d").putImageData(new ImageData(bytes, width), 0, 0);
    const time = Math.round(performance.now() - began);
    status.value = `Rays per pixel: ${side * side}. Threads: ${module.threads}. Time: ${time} ms.`;
  }

  let rough;
  let fine;
  function redraw() {
    cancelAnimationFrame(rough);
    clearTimeout(fine);
    rough = requestAnimationFrame(() => {
      draw(1);
      fine = setTimeout(() => draw(3), 200);
    });
  }

  let last;
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = event;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) {
      camera.turn += (event.clientX - last.clientX) / 200;
      camera.tilt = clamp(camera.tilt + (event.clientY - last.clientY) / 200, 0, 1.5);
      last = event;
      redraw();
    }
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    camera.distance = clamp(camera.distance * Math.exp(event.deltaY / 1000), 3.5, 20);
    redraw();
  });
  redraw();
}

start().catch((error) => (status.value = error.message));
