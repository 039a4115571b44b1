// The pages' scripts are inlined, and tsc checks the browser's names that they use.
module.exports = [
  require("@eslint/js").configs.recommended,
  { languageOptions: { sourceType: "script" }, rules: { "no-undef": "off" } },
];
