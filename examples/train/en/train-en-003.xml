<author lang="en"><documents>
<document><![CDATA[work really servo #beta morning really https://example.org/p]]></document>
<document><![CDATA[new work really long brekkie #alfa with !!!]]></document>
<document><![CDATA[again night so today arvo zig with my &amp;]]></document>
<document><![CDATA[my train train a the toque #beta work :)]]></document>
<document><![CDATA[long 🌵 good friend servo rain at train 2017]]></document>
<document><![CDATA[home arvo long today zig old :(]]></document>
<document><![CDATA[at long a arvo good again the 🌵 a &amp;]]></document>
<document><![CDATA[today long arvo 🌵 home work the the so @demo]]></document>
<document><![CDATA[good 🌵 new new arvo friend long a today so 2017]]></document>
<document><![CDATA[zig a home craic so with old long :(]]></document>
</documents></author>
