// Lets this package reach the model behind a Profile, which users cannot.
import type { ProfileData } from '../profile/model';

const models = new WeakMap<object, () => ProfileData>();

export function registerModel(profile: object, model: () => ProfileData): void {
  models.set(profile, model);
}

/** Undefined for anything but a Profile. */
export function modelOf(value: unknown): ProfileData | undefined {
  return models.get(value as object)?.();
}
