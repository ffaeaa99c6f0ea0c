// Vite gives a file's text for an import that ends in ?raw.
declare module '*.wgsl?raw' {
  const text: string;
  export default text;
}
