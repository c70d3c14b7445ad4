// Sends a fixed number of requests to a port on this machine. Arguments: port, count.
import { Load } from '../load.mjs';

const [port, most] = process.argv.slice(2).map(Number);
const load = await Load.open(port);
await load.run({ most });
load.close();
