// The package's main file is CommonJS under a module's name, which Node cannot load.
declare module 'wgsl_reflect/wgsl_reflect.module.js' {
  export * from 'wgsl_reflect';
}
