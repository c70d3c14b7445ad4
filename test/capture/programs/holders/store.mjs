export const shared = new Map();
const unshared = [];

export function inModuleVariable() {
  unshared.push(new Array(2000).fill(0));
}
