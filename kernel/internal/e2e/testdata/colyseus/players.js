// Two players in each room, who press or release a key four times a second. Usage: node players.js PORT ROOMS

import { Client } from "@colyseus/sdk";

const client = new Client(`ws://127.0.0.1:${process.argv[2]}`);
let pictures = 0;
for (let i = 0; i < 2 * Number(process.argv[3]); i++) {
  const room = await client.joinOrCreate("pong");
  room.onStateChange(() => pictures++);
  let n = 0;
  setInterval(() => {
    room.send(n % 2 ? "up" : "down", n % 4 < 2 ? "ArrowUp" : "ArrowDown");
    n++;
  }, 250);
}
setInterval(() => console.log(`pictures ${pictures} at ${Date.now()}`), 250);
