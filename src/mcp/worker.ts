// The thread that answer-thread.ts starts.
import { parentPort } from 'node:worker_threads';
import { replyTo, type ToolCall } from './call';
import { Profiles } from './profiles';

const profiles = new Profiles();
parentPort!.on('message', (call: ToolCall) => parentPort!.postMessage(replyTo(call, profiles)));
