declare module 'box-intersect' {
  export default function boxIntersect(boxes: number[][], visit: (i: number, j: number) => void): void;
  export default function boxIntersect(red: number[][], blue: number[][], visit: (i: number, j: number) => void): void;
}

declare module 'static-kdtree' {
  export default function createKdTree(points: number[][]): {
    knn(point: number[], k: number): number[];
    dispose(): void;
  };
}
