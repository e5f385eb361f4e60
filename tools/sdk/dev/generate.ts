// Prints src/generated.ts, from the schema on stdin. scripts/sdk runs it.
import { readFileSync } from "node:fs";

interface Schema {
  type?: string;
  title?: string;
  enum?: string[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema;
}

interface Api {
  "x-orcr": { protocol: number };
  methods: Record<string, { summary: string; streaming: boolean; waits: boolean; params: Schema; result: Schema }>;
  events: Record<string, Schema>;
  errorCodes: { code: string }[];
}

const api = JSON.parse(readFileSync(0, "utf8")) as Api;
const records = new Map<string, string>();
const quoted = (words: string[]): string[] => words.map((word) => JSON.stringify(word));

function recordName({ title = "", properties = {}, required }: Schema): string {
  const name = required ? title.replace(/^Error$/, "WireError") : `${title}Params`;
  const fields = Object.entries(properties).map(
    ([field, schema]) => `  ${field}${required?.includes(field) ? "" : "?"}: ${typeOf(schema)};\n`,
  );
  records.set(name, fields.length > 0 ? `interface ${name} {\n${fields.join("")}}` : `type ${name} = Record<string, never>;`);
  return name;
}

function typeOf(schema: Schema): string {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return quoted(schema.enum).join(" | ");
  if (schema.items) return `Array<${typeOf(schema.items)}>`;
  if (schema.additionalProperties) return `Record<string, ${typeOf(schema.additionalProperties)}>`;
  if (schema.properties) return recordName(schema);
  return schema.type === "integer" ? "number" : (schema.type ?? "unknown");
}

const methods = Object.entries(api.methods);
const methodTypes = methods.map(
  ([name, { summary, params, result }]) =>
    `  /** ${summary} */\n  "${name}": { params: ${typeOf(params)}; result: ${typeOf(result)} };\n`,
);
const eventTypes = Object.entries(api.events).map(([kind, schema]) => `  "${kind}": ${typeOf(schema)};\n`);
const list = (name: string, words: string[]): string =>
  `export const ${name} = [\n${quoted(words).map((word) => `  ${word},\n`).join("")}] as const;`;
const having = (trait: "streaming" | "waits"): string[] => methods.filter(([, each]) => each[trait]).map(([name]) => name);

console.log(
  [
    "// Generated from `orcr api schema` by scripts/sdk. Do not edit.",
    `export const ORCR_PROTOCOL = ${String(api["x-orcr"].protocol)};`,
    list("PROTOCOL_METHODS", Object.keys(api.methods)),
    list("STREAMING_METHODS", having("streaming")),
    list("WAITING_METHODS", having("waits")),
    list("EVENT_KINDS", Object.keys(api.events)),
    list("ERROR_CODES", api.errorCodes.map(({ code }) => code)),
    `export interface Methods {\n${methodTypes.join("")}}`,
    `export interface Events {\n${eventTypes.join("")}}`,
    ...[...records].sort().map(([, text]) => `export ${text}`),
  ].join("\n\n"),
);
