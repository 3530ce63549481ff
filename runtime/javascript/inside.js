// This runs inside Emscripten's own script. The buffer is replaced whenever the memory grows.
Module["currentBuffer"] = () => wasmMemory.buffer;
