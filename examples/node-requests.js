// Recorded as node-requests.json with:
//   node --trace-event-categories node.console,node.fs.sync,node.fs.async,v8 \
//        --trace-event-file-pattern node-requests.json node-requests.js
// Six requests overlap. The fourth reads its files synchronously, which holds up the others.
const fs = require("fs");

async function serve(number) {
  const label = `request ${number}`;
  console.time(label);
  console.count("requests");
  await fs.promises.stat(".");
  if (number === 4) {
    for (let i = 0; i < 2; i++) fs.readFileSync(process.execPath);
  }
  await new Promise((resolve) => setTimeout(resolve, 2));
  console.timeEnd(label);
}

for (let number = 1; number <= 6; number++) setTimeout(serve, number, number);
