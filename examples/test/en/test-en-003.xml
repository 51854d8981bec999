<author lang="en"><documents>
<document><![CDATA[#beta loonie really with new new night @demo]]></document>
<document><![CDATA[toque new really my #alfa with new with friend https://example.org/p]]></document>
<document><![CDATA[brekkie old night really zag my @demo]]></document>
<document><![CDATA[zig the at brekkie new a 2017]]></document>
<document><![CDATA[rain toque 🌵 rain night morning :)]]></document>
<document><![CDATA[train 🌵 toque good home so https://example.org/p]]></document>
<document><![CDATA[rain the #beta good home today home my poutine old :)]]></document>
<document><![CDATA[at good new brekkie 🌵 the 2017]]></document>
<document><![CDATA[new today loonie night new train zig friend https://example.org/p]]></document>
<document><![CDATA[arvo really good train so again so friend zag home &amp;]]></document>
</documents></author>
