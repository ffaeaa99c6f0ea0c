// Some peers were written for Node, and look for `global` as they load.
Object.assign(globalThis, { global: globalThis });
