// Follows a count on the GraphQL server at the URL, and stops it.
import { Client, Refused } from "./graphql/client.js";

const client = await Client.connect(process.argv[2]);

async function run(query: string, most = Infinity): Promise<void> {
  let seen = 0;
  for await (const frame of await client.subscribe({ payload: { query } })) {
    for (const [name, value] of Object.entries(frame.payload.data ?? {})) {
      console.log(`${name}: ${value}`);
    }
    if (++seen === most) break;
  }
}

await client.connectionInit();
await run('subscription { count(name: "typescript") }', 3);
await run('{ stopped(name: "typescript") }');
try {
  await run("{ missing }");
} catch (error) {
  if (!(error instanceof Refused)) throw error;
  console.log("refused:", error.frame.payload[0].message);
}
await client.ping();
await client.close();
