import { isObject, type JsonObject } from "../../model/json";

// A digest lets a guess be confirmed, so these rules prefer leaving out too much.

const SECRET_WORD =
  "secret|passw(?:or)?d|passphrase|passcode|token|credential|sensitive|plaintext|bearer|authorization|webhook" +
  "|(?:api|access|private|license|account|master|shared)[_-]?key|connection[_-]?string|(?:user|custom)[_-]?data";
const SECRET_NAME = new RegExp(
  `${SECRET_WORD}|(?<![a-z])(?:keys?|pass|pwd?|pin|psk|pat|pem|sas|dsn|jwt|otp|auth|creds?|salt|seed)(?![a-z])`,
);
const SECRET_WORDS = new RegExp(SECRET_WORD, "i");
const SECRET_TYPE = /^vault_|_ssm_parameter$/;
/** An assignment, a password in a URL or on a command line, or a private key. */
const SECRET_TEXT = new RegExp(
  `(?:${SECRET_WORD})[\\w-]{0,40}[:=]|(?<![a-z])(?:pass|pwd?):|://[^\\s/:@]{0,200}:[^\\s/@]{1,200}@|PRIVATE KEY` +
    "|identified by|\\s(?:-u|--user)[ =]?[^\\s:]{1,200}:|(?:mysql|mariadb|sshpass|sqlcmd|login)[^\\n]{0,200}\\s-p",
  "i",
);
/** Marks a script, a document or a connection string, as opposed to one name or id. */
const STRUCTURE = /[\s="']/;
/** Words and small numbers, with nothing that could assign or quote a value. */
const PHRASE = /^(?:[a-z]{1,15}|\d{1,3})(?:[,.]? (?:[a-z]{1,15}|\d{1,3})){1,40}\.?$/i;
/** Where "key" labels no value: as in "key one", "primary key" and "KMS key for the logs". */
const PLAIN_KEY = /^keys?(?= \w+$)|\bkeys?(?=\.?$| (?:for|of|to|that|used) )/gi;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(/[A-Z]/.test(name) ? name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase() : name);
}

export function isSecretType(type: string): boolean {
  return SECRET_TYPE.test(type) || isSecretName(type);
}

export function holdsSecretText(text: string): boolean {
  return SECRET_TEXT.test(text) || (STRUCTURE.test(text) && isSecretName(text) && !isPlainPhrase(text));
}

/** "Key" is an everyday word too. Any other that suggests a secret counts wherever it stands. */
function isPlainPhrase(text: string): boolean {
  if (!PHRASE.test(text) || /\bis\b/i.test(text)) return false;
  return !isSecretName(text.replace(PLAIN_KEY, "")) && !SECRET_WORDS.test(text.replaceAll(" ", "_"));
}

/** Whether an item of a command line, such as `--password`, says that the next is secret. */
export function isSecretOption(item: unknown): boolean {
  return typeof item === "string" && item.startsWith("-") && isSecretName(item);
}

/** Whether HCL source calls `sensitive`, or writes an object that {@link isSecretEntry} would object to. */
export function isSecretExpression(source: string): boolean {
  const names = source.match(/(?<![\w-])[\w-]+(?="?\s*[=:](?![=>]))|(?<=\bname"?\s*[=:]\s*")[\w-]+/g) ?? [];
  return /\bsensitive\s*\(/.test(source) || holdsSecretText(source) || names.some(isSecretName);
}

export function isMarkedSensitive({ sensitive }: JsonObject): boolean {
  return sensitive != null && sensitive !== false && sensitive !== "false";
}

/** Whether an entry is secret by its name, by a marking, or as the value of a pair such as `{ name = "TOKEN" }`. */
export function isSecretEntry(object: JsonObject, name: string): boolean {
  if (object[name] == null || typeof object[name] === "boolean") return false;
  if (isMarkedSensitive(object) || isSecretName(name)) return true;
  if (!/value$/i.test(name)) return false;
  return Object.keys(object).some((key) => /(?:name|key)$/i.test(key) && isSecretLabel(object[key]));
}

/** A label that is itself withheld could say anything. */
function isSecretLabel(label: unknown): boolean {
  return typeof label === "string" ? isSecretName(label) : isObject(label) && label.secret === true;
}
