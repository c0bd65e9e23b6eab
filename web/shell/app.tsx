import { Compass } from "lucide-preact";
import type { FunctionComponent } from "preact";
import { useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { BrowsePage } from "../browse/browse-page.tsx";
import { useKeys } from "../core/keys.ts";
import { useRoute } from "../core/router.ts";
import icon from "../icon.svg";
import { HomePage } from "../pages/home.tsx";
import { StatusPage } from "../pages/status.tsx";
import { TokensPage } from "../pages/tokens.tsx";
import { SearchBox } from "../search/search-box.tsx";
import { SearchPage } from "../search/search-page.tsx";
import { Blank, Failure, useTitle } from "../ui/bits.tsx";
import { Account } from "./account.tsx";
import { Shortcuts } from "./shortcuts.tsx";

const PAGES = new Map<string, FunctionComponent>([
  ["", HomePage],
  ["search", SearchPage],
  ["file", BrowsePage],
  ["tree", BrowsePage],
  ["status", StatusPage],
  ["tokens", TokensPage],
]);

function MissingPage() {
  useTitle("Not found");
  return (
    <main id="main" class="page" tabIndex={-1}>
      <h1 class="hidden">Not found</h1>
      <Blank icon={Compass} title="There is no such page">
        <a href="./">Go to the first page</a>
      </Blank>
    </main>
  );
}

const focusMain = () => document.getElementById("main")?.focus({ preventScroll: true });

export function App() {
  const route = useRoute();
  const [showsKeys, setShowsKeys] = useState(false);
  const [crash] = useErrorBoundary();
  const Page = PAGES.get(route.page) ?? MissingPage;
  useKeys({ "?": () => setShowsKeys(true) });
  // A link that led away is gone, and the focus with it.
  useLayoutEffect(() => {
    if (document.activeElement === document.body) focusMain();
  }, [route]);
  if (crash) return <Failure error={crash} retry={() => location.reload()} />;
  return (
    <>
      <header class="top">
        <button type="button" class="button skip" onClick={focusMain}>
          Skip to content
        </button>
        <a class="brand" href="./" aria-label="dowse">
          <img src={icon} alt="" width={28} height={28} />
          <span class="wide-only">dowse</span>
        </a>
        <SearchBox />
        <nav aria-label="Site">
          <a class="button quiet wide-only" href="status" aria-current={route.page === "status" && "page"}>
            Status
          </a>
          <Account onKeys={() => setShowsKeys(true)} />
        </nav>
      </header>
      <Page />
      {showsKeys && <Shortcuts onClose={() => setShowsKeys(false)} />}
    </>
  );
}
