<author lang="en"><documents>
<document><![CDATA[again #alfa craic so today a @demo]]></document>
<document><![CDATA[work zig rain morning work brekkie again :(]]></document>
<document><![CDATA[old 🌵 rain work arvo today https://example.org/p]]></document>
<document><![CDATA[so work again old brekkie with zig so really long @demo]]></document>
<document><![CDATA[really the old home old friend 🎈 craic work https://example.org/p]]></document>
<document><![CDATA[morning really zig craic home long !!!]]></document>
<document><![CDATA[morning the loonie zig my really :)]]></document>
<document><![CDATA[today a poutine today 🌵 a long 2017]]></document>
<document><![CDATA[at the 🎈 night morning yoke long @demo]]></document>
<document><![CDATA[train rain old old at really 🌵 toque really :)]]></document>
</documents></author>
