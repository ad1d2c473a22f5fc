// With zod 4 installed: node board.zod.mjs > board.zod.json
import { z } from "zod";

const Card = z.object({
  id: z.uuid(),
  title: z.string().min(1).max(40).describe("As shown on the board."),
  owner: z.email().nullable(),
  due: z.iso.datetime().optional(),
  points: z.int().positive().default(1),
  get children() { return z.array(Card).max(2).optional(); },
});
const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("card.added"), card: Card }),
  z.object({ type: z.literal("card.moved"), to: z.tuple([z.number(), z.string()]) }),
  z.looseObject({ type: z.literal("counted"), counts: z.record(z.string(), z.int()) }),
  z.object({ type: z.literal("marked"), mark: z.union([z.enum(["red", "blue"]), z.literal(0)]).nullish() }),
]);
console.log(JSON.stringify(z.toJSONSchema(Event), null, 2));
