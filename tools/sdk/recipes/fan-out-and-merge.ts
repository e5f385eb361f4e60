// Reviews each file with an agent of its own, then has one more merge the reviews.
// usage: npx tsx fan-out-and-merge.ts FILE...
import { orcr } from "@orcr/sdk";

const review = (file: string): Promise<string> =>
  orcr.ask({ name: "file_{rand}", permissions: "read-only", prompt: `Review ${file}. List only real faults.` });

const merged = await orcr.scope(
  "review_{rand}",
  async () => {
    const reviews = await Promise.all(process.argv.slice(2).map(review));
    const prompt = `Merge these reviews into one list, worst first:\n\n${reviews.join("\n\n")}`;
    return orcr.ask({ name: "merge", permissions: "read-only", prompt });
  },
  { killOnThrow: true },
);
console.log(merged);
