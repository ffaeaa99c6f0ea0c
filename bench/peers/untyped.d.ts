declare module 'box-intersect' {
  export default function boxIntersect(boxes: number[][], visit: (i: number, j: number) => void): void;
}
