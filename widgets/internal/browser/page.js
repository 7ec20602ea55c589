// The entry for a play page, which runs widgets over a socket of its own.

import { runPage } from "./pagerun.js";
import { connect } from "./socket.js";

runPage(connect);
