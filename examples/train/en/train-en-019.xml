<author lang="en"><documents>
<document><![CDATA[🎈 morning home work a home servo the &amp;]]></document>
<document><![CDATA[servo new the work zag new at https://example.org/p]]></document>
<document><![CDATA[🎈 work friend home long old servo again https://example.org/p]]></document>
<document><![CDATA[today home #alfa again night train at brekkie train 2017]]></document>
<document><![CDATA[rain zag work my arvo good @demo]]></document>
<document><![CDATA[really work good #beta a brekkie today &amp;]]></document>
<document><![CDATA[new train long loonie #beta again @demo]]></document>
<document><![CDATA[poutine rain a today 🌵 rain good so with so :(]]></document>
<document><![CDATA[morning friend zig servo today a :(]]></document>
<document><![CDATA[old my again today zig today really yoke new @demo]]></document>
</documents></author>
