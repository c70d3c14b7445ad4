// Prints, as JSON, what keeps the native engine from running in a process like this one, or null if nothing does.
import { settingsFromVariables } from '../sampling/options';
import { attemptNative, startEngine } from '../sampling/recorder';

const attempt = attemptNative(() => startEngine('native', settingsFromVariables({})).stop());
console.log(JSON.stringify('obstacle' in attempt ? attempt.obstacle : null));
