// The Pong of versus_rooms_test.go, on Colyseus. Usage: node server.js PORT

import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const State = schema({ x: t.float32(), y: t.float32(), left: t.float32(), right: t.float32(), leftScore: t.uint16(), rightScore: t.uint16() }, "State");
const sides = ["left", "right"];

class Pong extends Room {
  maxClients = 2;
  patchRate = 1000 / 60;
  dx = 3;
  dy = 2;
  ways = [0, 0];

  onCreate() {
    this.state = new State({ x: 200, y: 100, left: 80, right: 80, leftScore: 0, rightScore: 0 });
    this.onMessage("down", (client, key) => {
      this.ways[this.clients.indexOf(client)] = key === "ArrowUp" ? -4 : 4;
    });
    this.onMessage("up", (client) => {
      this.ways[this.clients.indexOf(client)] = 0;
    });
    this.setTimestep(() => this.step(), 1000 / 60);
  }

  step() {
    const s = this.state;
    for (const [i, side] of sides.entries()) s[side] = Math.max(0, Math.min(160, s[side] + this.ways[i]));
    s.x += this.dx;
    s.y += this.dy;
    if (s.y < 8 || s.y > 192) this.dy = -this.dy;
    if (s.x >= 8 && s.x <= 392) return;
    const side = s.x < 8 ? 0 : 1;
    this.dx = -this.dx;
    if (Math.abs(s.y - s[sides[side]] - 20) > 28) {
      s[`${sides[1 - side]}Score`]++;
      s.x = 200;
    }
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("pong", Pong);
await server.listen(Number(process.argv[2]), "127.0.0.1");
console.log("listening");
