import { betaCdf, betaQuantile } from './beta';

/** The chance that Student's t with `df` degrees of freedom exceeds `t`. */
export function studentTail(t: number, df: number): number {
  const beyond = betaCdf(df / (df + t * t), df / 2, 0.5) / 2;
  return t > 0 ? beyond : 1 - beyond;
}

const criticalValues = new Map<string, number>();

/** The t that a two-sided interval reaches, if it misses with a chance of `alpha`. */
export function studentCritical(df: number, alpha = 0.05): number {
  const key = `${df} ${alpha}`;
  let value = criticalValues.get(key);
  if (value === undefined)
    criticalValues.set(key, (value = Math.sqrt(df / betaQuantile(alpha, df / 2, 0.5) - df)));
  return value;
}
