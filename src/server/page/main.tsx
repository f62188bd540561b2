import { render } from "preact";
import { App } from "./app.tsx";
import { token } from "./client.ts";
import { routeOf } from "./route.ts";
import { SignIn } from "./sign-in.tsx";

const TOKEN_HASH = "#token=";

let tried = false;

function show(): void {
  const signedIn = token.get() !== null;
  render(signedIn ? <App route={routeOf(location.hash)} /> : <SignIn refused={tried} />, document.body);
  tried ||= signedIn;
}

/** A fragment is never sent to a server or its logs, and it leaves the address bar at once. */
function followAddress(): void {
  const { hash } = location;
  if (hash.startsWith(TOKEN_HASH)) {
    history.replaceState(null, "", "/");
    token.set(hash.slice(TOKEN_HASH.length));
  } else show();
}

token.onChange = show;
addEventListener("hashchange", followAddress);
followAddress();
