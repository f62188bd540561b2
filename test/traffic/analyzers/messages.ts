import { createCipheriv, createHmac } from "node:crypto";
import { be16 } from "../../input/frames.ts";
import { be32, raw } from "./wire.ts";

// Writers of binary protocols' messages, made from their specifications.

export const counted = (...parts) => raw(be16(raw(...parts).length), ...parts);
export const counted32 = (...parts) => raw(be32(raw(...parts).length), ...parts);
export const le = (size, value) => be32(value).reverse().subarray(0, size);
const zeros = (length) => Buffer.alloc(length);

export const dnsName = (name) => raw(...name.split(".").map((label) => raw([label.length], label)), [0]);
export const dnsRecord = (type, data, name = [0xc0, 12]) => raw(name, be16(type, 1, 0, 60), counted(data));
export function dns(id, questions, result, answers = []) {
  const asked = questions.map(([name, type]) => raw(dnsName(name), be16(type, 1)));
  return raw(
    be16(id, result === undefined ? 0x100 : 0x8180 + result, asked.length, answers.length, 0, 0),
    ...asked,
    ...answers,
  );
}

/** The name comes after a long extension, as browsers' shuffling often has it. */
export function clientHello(name, padding = 40) {
  const named = name ? raw(be16(0), counted(counted([0], counted(name)))) : raw();
  const body = raw(
    be16(0x303),
    zeros(32),
    [0],
    counted(be16(0x1301)),
    [1, 0],
    counted(be16(21), counted(zeros(padding)), named),
  );
  return raw([1, 0], counted(body));
}
export const tlsRecord = (content, type = 22) => raw([type, 3, 1], counted(content));

export const QUIC_ONE = [1, "38762cf7f55934b34d179ae6a4c80cadccbb7f0a", "quic", 0];
export const QUIC_TWO = [0x6b3343cf, "0dede3def700a6db819381be6e269dcbf9bd2ed9", "quicv2", 1];
export const cryptoFrame = (offset, data) => raw([6], be16(0x4000 + offset, 0x4000 + data.length), data);
export function quicInitial(frames, number, [version, salt, prefix, type] = QUIC_ONE) {
  const hmac = (key, data) => createHmac("sha256", key).update(data).digest();
  const expand = (key, label, length) =>
    hmac(key, raw(be16(length), [6 + label.length], "tls13 ", label, [0, 1])).subarray(0, length);
  const secret = expand(hmac(Buffer.from(salt, "hex"), "client's"), "client in", 32);
  const [key, nonce, headerKey] = [
    ["key", 16],
    ["iv", 12],
    ["hp", 16],
  ].map(([label, length]) => expand(secret, `${prefix} ${label}`, length));
  const payload = raw(frames, zeros(20));
  const header = raw([0xc0 | (type << 4)], be32(version), [8], "client's", [0, 0], be16(0x4000 + payload.length + 17), [
    number,
  ]);
  nonce[11] ^= number;
  const cipher = createCipheriv("aes-128-gcm", key, nonce).setAAD(header);
  const sealed = raw(cipher.update(payload), cipher.final(), cipher.getAuthTag());
  const mask = createCipheriv("aes-128-ecb", headerKey, null).update(sealed.subarray(3, 19));
  header[0] ^= mask[0] & 15;
  header[header.length - 1] ^= mask[1];
  return raw(header, sealed);
}

export const postgres = (type, ...parts) => raw(type, be32(4 + raw(...parts).length), ...parts);
export const postgresStartup = (user) => postgres("", be16(3, 0), `user\0${user}\0database\0app\0\0`);
export const postgresError = (code, text) => postgres("E", `SFATAL\0C${code}\0M${text}\0\0`);

export const mysql = (number, ...parts) => raw(le(3, raw(...parts).length), [number], ...parts);
export const MYSQL_GREETING = mysql(0, [10], "8.0.36\0", zeros(45));
export const mysqlResponse = (capabilities, ...rest) => mysql(1, le(4, capabilities), zeros(28), ...rest);

export const redis = (...words) =>
  `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`;

export function mqttConnect(version, flags, ...fields) {
  const body = raw(
    counted("MQTT"),
    [version, flags, 0, 60],
    version === 5 ? [3, 0x21, 0, 9] : [],
    ...fields.map((field) => counted(field)),
  );
  return raw([0x10, body.length], body);
}

export function ber(tag, ...parts) {
  const content = raw(...parts);
  return raw([tag], content.length < 128 ? [content.length] : raw([0x82], be16(content.length)), content);
}
const integer = (value) => ber(2, value < 128 ? [value] : be16(value));
export const ldap = (id, operation, ...parts) => ber(0x30, integer(id), ber(operation, ...parts));
export const ldapBind = (id, name, password) => ldap(id, 0x60, integer(3), ber(4, name), ber(0x80, password));
export const ldapResult = (id, code, operation = 0x61) => ldap(id, operation, ber(10, [code]), ber(4), ber(4));

const fields = (numbered) =>
  ber(0x30, ...Object.entries(numbered).map(([number, value]) => ber(0xa0 + Number(number), value)));
export function kerberosRequest(user, ...preauthentication) {
  const data = ber(0x30, ...preauthentication.map((type) => fields({ 1: integer(type), 2: ber(4, zeros(130)) })));
  const name = fields({ 0: integer(1), 1: ber(0x30, ...user.split("/").map((part) => ber(0x1b, part))) });
  return ber(0x6a, fields({ 1: integer(5), 2: integer(10), 3: data, 4: fields({ 0: ber(3, zeros(5)), 1: name }) }));
}
export const kerberosError = (code) =>
  ber(0x7e, fields({ 0: integer(5), 1: integer(30), 4: ber(0x18, zeros(15)), 6: integer(code) }));
export const KERBEROS_REPLY = ber(0x6b, fields({ 0: integer(5), 1: integer(11) }));

export function ntlm(user) {
  const name = Buffer.from(user, "utf16le");
  return raw(
    "NTLMSSP\0",
    le(4, 3),
    zeros(24),
    le(2, name.length),
    le(2, name.length),
    le(4, 64),
    zeros(16),
    le(4, 1),
    name,
  );
}
export const smb2 = (command, id, status, ...body) =>
  counted32("\xfeSMB", zeros(4), le(4, status), le(2, command), zeros(10), le(4, id), zeros(36), ...body);
export const smb1Setup = (id, status, ...body) =>
  counted32("\xffSMB\x73", le(4, status), [0], le(2, 0x8000), zeros(18), le(2, id), ...body);
