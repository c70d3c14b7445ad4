// An empty Node process that stays alive.
setInterval(() => {}, 60_000);
