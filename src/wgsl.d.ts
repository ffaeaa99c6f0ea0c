declare module '*.wgsl' {
  const source: import('./core/compose.js').ShaderSource;
  export default source;
}
