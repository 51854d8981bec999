<author lang="en"><documents>
<document><![CDATA[arvo at morning so a long a with zig again :)]]></document>
<document><![CDATA[friend toque the new friend #alfa work 2017]]></document>
<document><![CDATA[morning poutine 🎈 so my rain https://example.org/p]]></document>
<document><![CDATA[my train toque so zig home rain @demo]]></document>
<document><![CDATA[so friend rain old my 🎈 brekkie with a 2017]]></document>
<document><![CDATA[friend morning yoke 🌵 work at :)]]></document>
<document><![CDATA[new zag really train poutine work today good &amp;]]></document>
<document><![CDATA[good today zag the long good my poutine the https://example.org/p]]></document>
<document><![CDATA[poutine zig with at home with a old :)]]></document>
<document><![CDATA[🎈 friend at poutine night rain @demo]]></document>
</documents></author>
