// Where in the bot folder a file goes, whatever its owner called it.

import { t } from "../language.js";
import { botName } from "../names.js";

const TABLES = [".csv", ".tsv", ".xlsx", ".xls"];
const YAML = [".yaml", ".yml"];
const GRAPHS = [".ttl", ".nt"];
const DOCUMENTS = [".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx"];
export const SUFFIXES = [...TABLES, ...YAML, ...GRAPHS, ...DOCUMENTS];

// The first that takes a suffix is the default for it.
const roles = () => [
  { stem: "faq", label: botName("faq"), suffixes: TABLES },
  { stem: "chitchat", label: botName("chitchat"), suffixes: TABLES, hint: /chit.?chat|small.?talk|闲聊|寒暄/ },
  { stem: "kg", label: botName("kg"), suffixes: [...TABLES, ...GRAPHS], hint: /triples|facts|图谱|三元组/ },
  { stem: "kg_aliases", label: botName("aliases"), suffixes: TABLES },
  { stem: "kg_examples", label: botName("examples"), suffixes: TABLES },
  { stem: "wordings", label: botName("wordings"), suffixes: [".csv"] },
  { stem: "tests/cases", label: t("Test cases", "测试用例"), suffixes: TABLES, hint: /\bcases\b|\btests?\b|测试|用例/ },
  { stem: "tasks", label: botName("task"), suffixes: YAML },
  { stem: "bot", label: botName("settings"), suffixes: YAML },
  { stem: "out_of_scope", label: botName("out_of_scope"), suffixes: [".txt"] },
  { stem: "wordings.lock", label: t("The record of the wordings", "问法的生成记录"), suffixes: [".txt"] },
];

/** The places that a file may take, as pairs of a path and its label, likeliest first. `present` are the folder's files. */
export function placesFor(name, present) {
  const [, base, suffix] = name.toLowerCase().match(/^(.*?)(\.[^.]*)?$/s);
  // A browser saves a second download as "faq (1).csv".
  const stem = base.replace(/\s*\(\d+\)$/, "");
  const fitting = roles().filter((role) => role.suffixes.includes(suffix));
  const place = (role) => [role.stem + suffix, role.label];
  const namesakes = present.filter((path) =>
    [base, stem].some((one) => `/${path.toLowerCase()}`.endsWith(`/${one}${suffix}`)),
  );
  const inPlaceOf = (path) => [path, t(`In place of ${path}`, `替换 ${path}`)];
  const hasRole = (path) => fitting.some((role) => role.stem + suffix === path.toLowerCase());
  const ownTables = present.filter(
    (path) => TABLES.includes(suffix) && path.toLowerCase().endsWith(suffix) && !hasRole(path),
  );
  const places = [
    ...fitting.filter((role) => role.stem === stem).map(place),
    ...namesakes.map((path) => (path.startsWith("docs/") ? [path, botName("reader")] : inPlaceOf(path))),
    ...fitting.filter((role) => role.hint?.test(stem)).map(place),
    ...(DOCUMENTS.includes(suffix) ? [[`docs/${name}`, botName("reader")]] : []),
    ...fitting.map(place),
    ...ownTables.map(inPlaceOf),
    ...(TABLES.includes(suffix) ? [[name, t("A table that bot.yaml names", "bot.yaml 中指定的表格")]] : []),
  ];
  return places.filter(([path], index) => places.findIndex(([other]) => other === path) === index);
}
