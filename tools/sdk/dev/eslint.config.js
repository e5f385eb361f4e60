import typescript from "typescript-eslint";

export default [{ ignores: ["build/", "**/node_modules/"] }, ...typescript.configs.strict];
