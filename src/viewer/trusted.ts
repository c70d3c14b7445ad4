interface Rules {
  createScript?(text: string): string;
  createScriptURL?(text: string): string;
}

/**
 * Has the browser accept one script or one address of a script, where it enforces Trusted Types. The page's
 * Content-Security-Policy allows each `name` once.
 */
export function trusted(name: 'viewer' | 'worker', rule: keyof Rules, text: string): string {
  const { trustedTypes } = globalThis as {
    trustedTypes?: { createPolicy(name: string, rules: Rules): Rules };
  };
  const policy = trustedTypes?.createPolicy(name, { [rule]: () => text });
  return policy?.[rule]?.(text) ?? text;
}
