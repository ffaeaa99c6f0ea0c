// Spelled out because some runtimes, such as Node, have no global GPUBufferUsage.
export const MAP_READ = 1;
export const COPY_SRC = 4;
export const COPY_DST = 8;
export const INDEX = 16;
export const VERTEX = 32;
export const UNIFORM = 64;
export const STORAGE = 128;
export const INDIRECT = 256;
