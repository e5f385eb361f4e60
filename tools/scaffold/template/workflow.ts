// Run it with: npm start
import { orcr } from "@orcr/sdk";

const reply = await orcr.ask({
  name: "hello_{rand}",
  prompt: "Say hello, in one line.",
  trust: true, // This folder is yours.
});
console.log(reply);
