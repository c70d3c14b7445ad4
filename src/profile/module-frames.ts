// A module frame stands between an import and the work of loading one module. It is a native frame with a file.
import type { FunctionInfo } from './model';
import { FunctionKind, ModuleMark } from './records';

export function moduleFunction(file: string): FunctionInfo {
  const inPackage = /.*[\\/]node_modules[\\/](.+)/s.exec(file)?.[1];
  const name = `load ${inPackage ?? file.replace(/.*[\\/]/s, '')}`;
  return { kind: FunctionKind.native, name, file, line: null, column: null, library: ModuleMark.calledFor };
}

export function isModuleFrame({ library, file }: FunctionInfo): boolean {
  return library === ModuleMark.calledFor && file !== null;
}
